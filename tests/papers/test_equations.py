"""Each equation against a small case that is worked out in plain arithmetic or loops."""

import math

import numpy as np
import pytest
from scipy.sparse import csr_array

from hypergeo_whoosh.core.arrays import unit
from hypergeo_whoosh.core.learning.papers import (
    clustering,
    document_vectors,
    online,
    stages,
    word_order,
)
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.presets import KNOWN
from hypergeo_whoosh.core.settings import Papers, Training
from hypergeo_whoosh.core.som.lattice import Lattice
from hypergeo_whoosh.core.som.maps import Map
from hypergeo_whoosh.errors import HypergeoError, LimitError


def changed(**changes):
    papers = {name: changes.pop(name) for name in [*changes] if KNOWN[name][0] is Papers}
    return Training(papers=Papers(**papers), **changes)


EUCLIDEAN = changed(winner="euclidean")


def running_text(*texts):
    """Each text is a string of one-letter words from a on."""
    words = np.array([ord(letter) - ord("a") for text in texts for letter in text])
    owners = np.arange(len(texts)).repeat([len(text) for text in texts])
    return word_order.WordOrder(words, owners, words.max() + 1)


def test_equation_3_1_averages_the_preceding_words_within_a_text():
    contexts = word_order.preceding_contexts(running_text("abbc", "ab")).toarray()
    assert contexts == pytest.approx(np.array([[0, 0, 0], [2 / 3, 1 / 3, 0], [0, 1, 0]]))


def test_equation_3_2_joins_both_sides_and_the_word_itself():
    contexts = word_order.surrounding_contexts(running_text("abbc", "ab"), 0.3).toarray()
    assert contexts[0] == pytest.approx([0, 0, 0, 0.15, 0, 0, 0, 1, 0])
    assert contexts[1] == pytest.approx([2 / 3, 0, 0, 0, 0.1, 0, 0, 0, 1 / 3])  # Not b after b.
    assert contexts[2] == pytest.approx([0, 1, 0, 0, 0, 0.3, 0, 0, 0])


def test_equation_3_3_is_linear_and_nearly_keeps_inner_products():
    rows = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [3, 4, 0]], np.float32)
    mapped = word_order.random_projection(csr_array(rows), 2000, np.random.default_rng(0))
    assert mapped[3] == pytest.approx(3 * mapped[0] + 4 * mapped[1], abs=1e-6)
    assert np.linalg.norm(mapped[:3], axis=1) == pytest.approx(1)
    assert mapped[:3] @ mapped[:3].T == pytest.approx(np.eye(3), abs=0.08)


def test_equations_2_2_and_2_3_choose_differently_until_nodes_have_unit_length():
    codebook, sample = np.array([[0.9, 0.0], [3.0, 3.0]]), np.array([[1.0, 0.0]])
    assert Map(Lattice(1, 2), codebook, euclidean=True).winners(sample).item() == 0
    assert Map(Lattice(1, 2), codebook, euclidean=False).winners(sample).item() == 1

    rng = np.random.default_rng(0)  # Equation 2.5.
    codebook, samples = unit(rng.normal(size=(9, 4))), rng.normal(size=(50, 4))
    near, aligned = (Map(Lattice(3, 3), codebook, flag).winners(samples) for flag in (True, False))
    assert (near == aligned).all()


def test_one_online_step_by_hand():
    som = online.OnlineMap(Lattice(1, 2), np.array([[0.0], [4.0]]), 10, EUCLIDEAN)
    som.present(np.array([1.0]))  # a = 0.5 and σ = 1.
    assert som.frozen().codebook.ravel() == pytest.approx([0.5, 4 - 3 * 0.5 * math.exp(-0.5)])


@pytest.mark.parametrize("winner", ["euclidean", "inner-product"])
@pytest.mark.parametrize("shape", ["hexagonal", "rectangular"])
@pytest.mark.parametrize(("rows", "columns"), [(3, 4), (4, 3)])
def test_minisom_follows_equations_3_4_and_3_5_on_our_lattice(rows, columns, shape, winner):
    rng, steps = np.random.default_rng(1), 20
    weights = rng.normal(size=(rows * columns, 3))
    settings = changed(lattice=shape, winner=winner, final_sigma=0.5)
    som = online.OnlineMap(Lattice(rows, columns, shape == "hexagonal"), weights, steps, settings)
    shift, height = (0.5, math.sqrt(3) / 2) if shape == "hexagonal" else (0, 1)
    places = [(c + shift * (r % 2), r * height) for r in range(rows) for c in range(columns)]

    for t, x in enumerate(rng.normal(size=(30, 3))):
        som.present(x)
        if winner == "euclidean":
            best = np.argmin([math.dist(x, m) for m in weights])
        else:
            best = np.argmax([x @ m / math.hypot(*m) for m in weights])
        rate, sigma = 0.5 / (1 + 24 * t / steps), 2 / (1 + 3 * min(t / steps, 1))
        for j, place in enumerate(places):
            h = rate * math.exp(-(math.dist(place, places[best]) ** 2) / (2 * sigma**2))
            weights[j] += h * (x - weights[j])
    expected = weights if winner == "euclidean" else unit(weights)
    assert som.frozen().codebook == pytest.approx(expected, abs=1e-5)


def test_nodes_start_at_samples_or_at_random():
    samples, rng = np.arange(20.0).reshape(10, 2), np.random.default_rng(0)
    chosen = online.initial_codebook(samples, 4, "sample", rng)
    assert len({*map(tuple, chosen)} & {*map(tuple, samples)}) == 4
    drawn = online.initial_codebook(samples, 4, "random", rng)
    assert np.linalg.norm(drawn, axis=1) == pytest.approx(1)


def stages_of(samples, **changes):
    stages, settings = [], changed(winner="euclidean", epochs=2, max_epochs=6, **changes)
    online.train_online(samples, Lattice(3, 3), settings, np.random.default_rng(0), stages.append)
    return stages


def test_training_stops_when_nodes_barely_move_or_winners_repeat():
    cloud = np.random.default_rng(0).normal(size=(400, 5)).astype(np.float32)
    assert stages_of(cloud) == []
    assert stages_of(cloud, steady_change=10.0) == ["steady after 3 epochs"]
    assert stages_of(cloud, steady_change=1e-9) == ["not steady after 6 epochs"]
    corners = 9 * np.eye(2, dtype=np.float32).repeat(30, axis=0)
    assert stages_of(corners, steady_change=1e-30) == ["steady after 4 epochs"]


def test_a_histogram_is_blurred_by_a_gaussian_on_the_lattice():
    categories, square = np.array([0, 0, 3]), Lattice(2, 2, hexagonal=False)
    counts, side, diagonal = np.array([2, 1, 1]), math.exp(-1 / 2), math.exp(-2 / 2)
    blurred = counts @ document_vectors.histogram_projection(categories, square, 1.0)
    assert blurred == pytest.approx([3 + diagonal, 4 * side, 4 * side, 3 * diagonal + 1])
    sharp = counts @ document_vectors.histogram_projection(categories, square, 0)
    assert sharp.tolist() == [3, 0, 0, 1]


def test_a_projection_too_large_for_memory_is_refused():
    with pytest.raises(LimitError, match="word_map_side"):
        document_vectors.histogram_projection(np.zeros(20_000, int), Lattice(100, 100), 1.0)


def test_a_category_relates_all_its_words_at_full_weight():
    relatives = stages.category_relatives(np.array([5, 2, 5, 5])).matrix(Grade.STAND_IN).toarray()
    assert relatives.tolist() == [[0, 0, 1, 1], [0, 0, 0, 0], [1, 0, 0, 1], [1, 0, 1, 0]]


# Six documents, two on each of three subjects.
COUNTS = csr_array(
    np.array(
        [
            [1, 1, 0, 0, 9],
            [1, 1, 0, 0, 0],
            [1, 0, 1, 0, 0],
            [1, 1, 1, 0, 0],
            [1, 0, 0, 1, 0],
            [0, 0, 0, 2, 0],
        ],
        np.float32,
    )
)
SUBJECTS = csr_array(np.eye(3, dtype=np.float32).repeat(2, axis=0))


def selected(method, features, **changes):
    settings = changed(feature_selection=method, features=features, **changes)
    subjects = None if method == "tf-idf" else SUBJECTS
    return document_vectors.tfidf_projection(COUNTS, subjects, settings).argmax(axis=0).tolist()


def test_tfidf_selection_ranks_by_total_frequency_times_idf():
    # 9 ln 6 = 16.1, 3 ln 3 = 3.3, 2 ln 3 = 2.2, 3 ln 2 = 2.1, 5 ln 1.2 = 0.9
    assert selected("tf-idf", 9) == [4, 3, 2, 1, 0]
    assert selected("tf-idf", 2) == [4, 3]


def test_df_selection_takes_each_subjects_commonest_words_in_turn():
    # The subjects rank their words 0 1 4, 0 2 1 and 3 0.
    assert selected("df", 4) == [0, 3, 1, 2]


def test_cf_df_selection_first_drops_words_of_many_subjects():
    # Word 0 is in three subjects and word 1 in two.
    assert selected("cf-df", 9, category_threshold=3) == [1, 2, 3, 4]
    assert selected("cf-df", 9) == [4, 2, 3]
    with pytest.raises(HypergeoError, match="category_threshold"):
        selected("cf-df", 9, category_threshold=1)


def test_figure_2_agrees_with_its_loops():
    texts, start = ["abca", "cdb"], unit(np.random.default_rng(0).normal(size=(4, 3)))
    settings = changed(epochs=1, context_window=2, context_rate=0.4, context_document_rate=0.1)
    documents = [[ord(letter) - ord("a") for letter in text] for text in texts]
    pairs = [
        (words[i], words[j], j - i)
        for words in documents
        for i in range(len(words))
        for j in range(i + 1, min(i + 3, len(words)))
    ]
    updates = np.bincount([word for pair in pairs for word in pair[:2]])
    w = start.copy()
    for first, second, distance in pairs:
        d = start[first] - start[second]
        w[first] -= 0.4 * d / (updates[first] * distance)
        w[second] += 0.4 * d / (updates[second] * distance)
    w = unit(w)
    moved, occurrences = w.copy(), [2, 2, 2, 1]
    for words in documents:
        for word in words:
            moved[word] -= 0.1 * (w[word] - unit(w[words].sum(axis=0))) / occurrences[word]
    expected = unit(unit(moved) - unit(moved).sum(axis=0) / 5)

    counts = csr_array(np.array([[2, 1, 1, 0], [0, 1, 1, 1]], np.float32))
    learnt = word_order.learn_contexts(start, running_text(*texts), counts, settings)
    assert learnt == pytest.approx(expected, abs=1e-5)


def test_figure_2_gathers_neighbours_without_collapsing():
    texts = ["abcabcacb"] * 5 + ["defdefdfe"] * 5 + ["cd"]
    counts = csr_array([[float(text.count(letter)) for letter in "abcdef"] for text in texts])
    start = unit(np.random.default_rng(0).normal(size=(6, 8)))
    w = word_order.learn_contexts(start, running_text(*texts), counts, changed(epochs=300))
    assert w[0] @ w[1] > 0.9
    assert w[0] @ w[4] < 0


def test_the_competition_leaves_the_most_similar_active_cluster():
    assert clustering.compete(np.array([0.2, 0.7, 0.05, 0.6, 0.3]), 0.1) == 1
    assert clustering.compete(np.array([0.0, 0.1, 0.1, 0.1]), 0.05) == 1
    assert clustering.compete(np.array([0.2, 0.3]), 0.5) is None


def test_a_document_that_fails_either_threshold_opens_a_cluster():
    # The second has a cosine of 0.8 with the first, and a Tanimoto coefficient of 0.8 / 1.2.
    samples = np.array([[1, 0, 0], [0.8, 0.6, 0], [0, 0, 1]], np.float32)

    def centroids(first, second, side=0):
        settings = changed(
            activation_threshold=first, acceptance_threshold=second, document_map_side=side
        )
        return clustering.cluster(samples, settings)

    assert centroids(0.79, 0.66) == pytest.approx(np.array([[0.9, 0.3, 0], [0, 0, 1]]))
    assert centroids(0.81, 0.66) == pytest.approx(samples)
    assert centroids(0.79, 0.67) == pytest.approx(samples)
    assert centroids(0.99, 0.99, side=1) == pytest.approx(samples.mean(axis=0)[None])


@pytest.mark.parametrize("count", [1, 2, 3, 7, 21])
def test_every_cluster_gets_a_node_and_spare_nodes_never_win(count):
    rng = np.random.default_rng(count)
    centroids = unit(rng.normal(size=(count, 6))).astype(np.float32)
    som = clustering.lay_out(centroids, True, rng)
    samples = rng.normal(size=(500, 6)).astype(np.float32)
    nearest = centroids[(samples @ centroids.T).argmax(axis=1)]
    assert som.codebook[som.winners(samples)[:, 0]] == pytest.approx(nearest, abs=1e-6)
