// Search the file, by adding up the scores that the library gave each word's hits.

const OPERATOR = /\b(?:ANDNOT|AND|OR|NOT)\b/g;
const UNKNOWN_SYNTAX = "The file knows no phrases, brackets, fields or wildcards, only the words.";

/** As in the command, quotes and operators ask for every word, and a question is only words. */
const isSyntax = (q) => /\b(?:ANDNOT|AND|OR|NOT)\s+\S|"[^"]+"/.test(q) && !/\?\s*$/.test(q);

/** Group a query's words into clauses, `{negated, tokens}`. Words joined by OR share one. */
function clausesOf(q, tokens, notes) {
  const clauses = [];
  if (/[(:*]/.test(q)) notes.add(UNKNOWN_SYNTAX);
  tokens.forEach((token, i) => {
    const before = q.slice(tokens[i - 1]?.end ?? 0, token.start);
    const inPhrase = q.slice(0, token.start).split('"').length % 2 === 0 && !before.includes('"');
    if (inPhrase) notes.add(UNKNOWN_SYNTAX);
    const negated = inPhrase ? clauses.at(-1).negated : /NOT\b/.test(before);
    if (i && /\bOR\b/.test(before)) clauses.at(-1).tokens.push(token);
    else clauses.push({ negated, tokens: [token] });
  });
  return clauses;
}

/** Offer endings for the last word, and search for the likeliest if it is no word yet. */
function finish(words, q, last) {
  const likely = words.completions(last.text).slice(0, 5);
  const completions = likely.map((word) => q.slice(0, last.start) + words.textOf(word));
  if (last.word !== undefined || !likely.length) return { completions };
  Object.assign(last, { word: likely[0], text: words.textOf(likely[0]) });
  return { completions, corrected: completions[0] };
}

/** `inTitles(text)` gives the documents whose titles have a word that the list lacks. */
function searchFile(words, inTitles, { q, prefix }) {
  const [syntax, notes, scores] = [isSyntax(q), new Set(), new Map()];
  const all = [...words.read(syntax ? q.replace(OPERATOR, (o) => " ".repeat(o.length)) : q)];
  const typing = prefix && all.at(-1)?.end === q.length ? finish(words, q, all.at(-1)) : {};
  const telling = all.filter(({ text }) => !words.stopWords.has(text));
  const tokens = telling.length ? telling : all;

  function hitsOf({ text, word }) {
    if (words.cut.includes(word))
      notes.add(`The file holds only the best ${words.sizes[word]} hits of “${text}”.`);
    if (word !== undefined) return words.hits(word);
    const [ids, score] = [inTitles(text), largest([1, ...words.best])];
    const why = words.fewest > 1 ? `: fewer than ${words.fewest} documents have it` : "";
    notes.add(`This file lacks the word “${text}”${why}.`);
    if (ids.length) notes.add(`“${text}” was found in titles.`);
    return ids.map((id) => ({ id, score, holds: true }));
  }

  const clauses = syntax ? clausesOf(q, tokens, notes) : [{ negated: false, tokens }];
  const tests = clauses.map(({ negated, tokens }) => {
    const hits = tokens.flatMap(hitsOf);
    for (const { id, score } of negated ? [] : hits) scores.set(id, (scores.get(id) ?? 0) + score);
    const holders = new Set(hits.filter(({ holds }) => holds).map(({ id }) => id));
    return (id) => holders.has(id) !== negated;
  });
  for (const id of syntax ? scores.keys() : [])
    if (!tests.every((test) => test(id))) scores.delete(id);

  const sought = clauses.flatMap(({ negated, tokens }) => (negated ? [] : tokens));
  const found = new Set(
    sought.flatMap(({ word }) => (word === undefined ? [] : words.families[word])),
  );
  return { ...typing, scores, found, notes: [...notes] };
}
