"""What shapes training, ranking and the papers' methods, with the reason for each value."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Cutting:
    """How a text is counted. A model keeps these, since its statistics and maps rest on them."""

    long_document: int = 300  # Up to this many terms, cutting a document gains nothing.
    passage_length: int = (
        130  # Words that meet in a passage share a topic; in a book they need not.
    )
    lead_weight: float = 2.0  # A document's first words say what it is about, title or not.
    lead_length: float = 10.0


@dataclass(frozen=True)
class Papers:
    """What only the papers' methods need. Where a paper gives no value, these are customary."""

    epsilon: float = 0.2  # As in Ritter and Kohonen's semantic maps.
    context_window: int = 5
    context_rate: float = 0.5
    context_document_rate: float = 0.05  # The paper asks for far less than `context_rate`.
    smoothing: float = 0.5  # Of a category histogram, in nodes.
    features: int = 500
    feature_selection: Literal["tf-idf", "df", "cf-df"] = "tf-idf"
    # Mehrad and Koleini call a document's subject its category, so these two keep that name.
    category_field: str = ""  # The stored field that "df" and "cf-df" take subjects from.
    category_threshold: int = 0  # 0 keeps the words of at most half of the subjects.
    initialisation: Literal["sample", "random"] = "sample"  # The batch rule starts from a plane.
    learning_rate: float = 0.5
    epoch_samples: int = 4000  # The online rule is slow, so an epoch presents at most this many.
    steady_change: float = 0.0  # If set, go on until an epoch moves the mean node less than this,
    max_epochs: int = 50  # but no longer than this.
    activation_threshold: float = 0.1
    acceptance_threshold: float = 0.1


@dataclass(frozen=True)
class Training:
    """What shapes a model. Once it is trained, only its `cutting` is needed again."""

    cutting: Cutting = Cutting()
    papers: Papers = Papers()

    # Word vectors.
    keep_numbers: bool = True
    min_occurrences: int = 0
    min_frequency: int = 2  # Passages that a word needs for a vector; one on a tiny index.
    max_words: int = 20_000  # Rarer words than these are better left as typed.
    dimensions: int = 160  # At most; fewer on a small index, or nothing would be generalised.
    document_dimensions: int = 64  # The main ones. They hold the topic; key words hold the rest.
    repeat_damping: float = 0.3  # Lower counts a word's repeats in a passage more fully.
    sample: int = 60_000  # Passages or documents to learn from. More changes little.

    # Maps. A side of 0 is chosen from the size of the index.
    word_map_side: int = 0
    document_map_side: int = 0
    words_per_node: float = 8.0
    epochs: int = 15
    final_sigma: float = 0.4  # The neighbourhood's last width. Wider is smoother, but blurs topics.
    document_sigma: float = 0.25  # The same for the document map, whose nodes should be pure.
    pull_documents: int = 300  # Among this few, a vector and its part of the map count alike.

    # Relatives.
    min_documents: int = 20  # With fewer, two words meeting is chance.
    relative_nodes: int = 6  # A word's best nodes hold nearly all of its closest words.
    relatives: int = 16
    min_cosine: float = 0.35  # Where a relative's weight reaches zero.
    min_kin_cosine: float = 0.1  # Below this, a common root is chance: "universe", "university".
    kin_bonus: float = 0.4  # What a common root adds to the cosine.
    generality: float = 3.0  # How hard a relative that is commoner than the word is damped.
    min_weight: float = 0.05

    # The method at each stage. The first choice is ours; docs/papers.md explains the others.
    word_vectors: Literal["latent", "preceding", "surrounding", "context"] = "latent"
    word_trainer: Literal["batch", "online"] = "batch"
    expansion: Literal["nearest", "category"] = "nearest"
    document_vectors: Literal["latent", "histogram", "tf-idf"] = "latent"
    document_trainer: Literal["batch", "online", "thresholds"] = "batch"
    lattice: Literal["hexagonal", "rectangular"] = "hexagonal"
    winner: Literal["inner-product", "euclidean"] = "inner-product"


@dataclass(frozen=True)
class Ranking:
    """What shapes a search. A model keeps only what its user changed, so it gains from ours."""

    # A word in a passage.
    coverage_share: float = 0.26  # Earned by having a word at all: more words beat more repeats.
    weak_coverage: float = 0.4  # What is earned of that share without the word or a stand-in.
    min_evidence: float = 0.35  # Relatives that add less double the cache and gain nothing.
    burstiness: float = 0.8  # A word that repeats where it occurs is a topic, not a filler.
    stop_weight: float = 0.01  # Enough to rank a query that has nothing else.
    pooling_softness: float = 3.2  # Passages within about this score of the best one add to it.
    pooling_allowance: float = 32.0  # Times the mean length that a document may have at no cost.

    # What tells the one page from the others on its topic.
    # A short query names a page, and a long one describes a topic. In between, their values blend.
    short_query: int = 2
    long_query: int = 6
    form_share: float = 0.65  # Earned by the term as typed, by plain BM25 over the whole document.
    long_form_share: float = 0.35
    pair_weight: float = 0.4  # Of two words that stand together as they do in the query.
    long_pair_weight: float = 0.15
    stranger_share: float = 0.15  # What "universe" gains over "university", which has its stem.
    short_field_weight: float = 0.4  # A title's words count little one by one,
    title_coverage: float = 2.2  # but much when they are the query and little else.
    title_stop_weight: float = 1.0  # "How", "who" and "can" tell questions apart.
    text_coverage: float = 0.7  # For having all the words of a short query.

    # Feedback from the best matches. A short query has none, as it would bury the one page.
    candidates: int = 500  # The best matches, which feedback reorders.
    feedback_documents: int = 16
    feedback_sharpness: float = 10.0  # A clear winner gives the feedback almost alone.
    feedback_weight: float = 0.7
    feedback_nodes: int = 8
    min_topic_cosine: float = 0.3  # What a document that shares no word with the query needs.

    # With a pretrained encoder: the query's cosine with a document adds this of the best score.
    meaning_weight: float = 1.15
    meaning_candidates: int = 100
    summed_share: float = 0.4  # What the sum of its words' vectors adds to the encoder's own.
    title_meaning: float = 0.6  # What its cosine with the title adds, if the query is long.

    # Similar documents.
    routed_nodes: int = 9
    routed_documents: int = 200  # Scanning this many costs less than choosing among them.
    reranked: int = 24
    same_topic: float = 0.95  # Above this cosine only words tell documents apart: all are reranked.
    lexical_share: float = 0.25  # Only shared rare words tell a near-copy from a neighbour.
    unlike_weight: float = 0.5

    # The papers answer with whole nodes.
    retrieval: Literal["ranked", "winner", "near"] = "ranked"
    near_radius: float = 2.0  # On the lattice.
