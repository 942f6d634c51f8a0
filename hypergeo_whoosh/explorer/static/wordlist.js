const LETTERS = /[\p{L}\p{N}\p{M}]+/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u;
const lower = (text) => text.toLowerCase().normalize("NFC");

/** The file's words, by number, with the library's hits for each. packing.py writes them. */
class WordList {
  constructor(words, bytes) {
    Object.assign(this, words, { bytes, stopWords: new Set(words.stopWords) });
    this.numbers = range(words.stems.length);
    this.byStem = Map.groupBy(this.numbers, (word) => words.stems[word]);
    // The entries of one word, such as "hotel" and "hotels", follow each other.
    let first;
    this.families = this.numbers.map((word) => (first = words.leads[word] ? word : first));
    this.entries = 0;
    this.starts = words.sizes.map((size) => (this.entries += size) - size);
    this.vectors = new Int8Array(bytes.buffer, 4 * this.entries);
  }

  textOf(word) {
    return this.stems[word] + this.endings[this.kinds[word]][0];
  }

  /** The word that has exactly this spelling, if any. */
  find(text) {
    for (let cut = Math.min(text.length, 60); cut >= 0; cut--) {
      const spelt = (word) => this.endings[this.kinds[word]].includes(text.slice(cut));
      const word = this.byStem.get(text.slice(0, cut))?.find(spelt);
      if (word !== undefined) return word;
    }
  }

  /** Cut a text into `{text, start, end, word}`, where `word` is missing if the file lacks it. */
  *read(text) {
    const token = (written, start) => {
      const [text, end] = [lower(written), start + written.length];
      return { text, start, end, word: this.find(text) };
    };
    // The index may know "3.11", "C++" or "snake_case" as one word.
    for (const chunk of text.matchAll(/\.?[\p{L}\p{N}](?:\S*[\p{L}\p{N}\p{M}+#])?/gu)) {
      const whole = token(chunk[0], chunk.index);
      if (whole.word !== undefined) yield whole;
      else if (!this.stopWords.has(whole.text))
        for (const run of chunk[0].matchAll(LETTERS))
          for (let at = 0, part; at < run[0].length; at += part.end - part.start) {
            const start = chunk.index + run.index + at;
            part = token(run[0].slice(at), start);
            // Where a script has no spaces, the longest word that fits is taken.
            if (part.word === undefined && UNSPACED.test(part.text)) {
              const letters = [...run[0].slice(at, at + 8)];
              const starts = letters.map((_, i) => token(letters.slice(0, i + 1).join(""), start));
              part = starts.findLast(({ word }) => word !== undefined) ?? starts[0];
            }
            if (part.word !== undefined || !this.stopWords.has(part.text)) yield part;
          }
    }
  }

  /** The words that open with some letters, the commonest first. */
  completions(start) {
    return this.numbers
      .filter((word) => this.leads[word] && fold(this.textOf(word)).startsWith(fold(start)))
      .sort((a, b) => this.sizes[b] - this.sizes[a]);
  }

  /** A word's hits, as `{id, score, holds}`. One that does not hold the word has a relative. */
  hits(word) {
    const { bytes, entries } = this;
    let id = 0;
    return range(this.sizes[word]).map((i) => {
      const at = this.starts[word] + i;
      id += bytes[at] + (bytes[entries + at] << 8) + (bytes[2 * entries + at] << 16);
      const level = bytes[3 * entries + at];
      return { id, score: (this.best[word] * (level >> 1)) / 127, holds: level % 2 === 1 };
    });
  }

  /** The node that a text lands on, or null. This follows `Atlas.direction`. */
  locate(text, nodes) {
    const { length } = this.centres.flat();
    const vector = (row) => this.vectors.subarray(row * length, (row + 1) * length);
    const uses = [...this.read(text)].map(({ word }, i) => [
      this.families[word],
      this.emphasis[i] ?? 1,
    ]);
    const total = new Float64Array(length);
    for (const [word, own] of Map.groupBy(uses, ([word]) => word)) {
      const weight = Math.log1p(sum(own.map(([, count]) => count))) * this.lengths[word];
      if (weight) vector(word).forEach((value, i) => (total[i] += weight * value));
    }
    const unit = (values) => values.map((value) => value / (Math.hypot(...values) || 1));
    const rest = [...total];
    const centred = this.centres.flatMap((centre) =>
      unit(unit(rest.splice(0, centre.length)).map((value, i) => value - centre[i])),
    );
    const responses = range(nodes).map((node) =>
      vector(this.numbers.length + node).reduce((dot, value, i) => dot + value * centred[i], 0),
    );
    return total.some(Boolean) ? responses.indexOf(largest(responses)) : null;
  }
}
