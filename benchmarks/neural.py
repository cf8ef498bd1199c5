"""The neural lab beside scikit-learn's MLPClassifier: training time, and accuracy by default.

    python benchmarks/neural.py [FOLDER_OF_CSV_TABLES]

Both get the same shape, optimiser, batch and epochs, on inputs that are already scaled. aiplab
trains in single precision; scikit-learn is timed in both, as it keeps that of its input.
Both use one thread, unless OMP_NUM_THREADS says otherwise.
"""

import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, make_classification
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from aiplab import MLP
from aiplab.neural.dataset import make_dataset, open_table

TABLES = Path(__file__).parents[2] / "shared" / "corpus" / "tables"
CASES = [  # data, hidden, activation, optimiser, rate, batch, epochs
    ("digits", [64], "relu", "sgd", 0.01, 1, 5),
    ("digits", [64], "relu", "adam", 0.001, 1, 5),
    ("digits", [64], "relu", "sgd", 0.1, 32, 30),
    ("digits", [64], "relu", "adam", 0.001, 32, 30),
    ("digits", [64, 32], "tanh", "adam", 0.001, 32, 30),
    ("digits", [512], "relu", "adam", 0.001, 256, 40),
    ("digits", [300], "sigmoid", "sgd", 0.5, 256, 60),
    ("synthetic", [400, 200], "relu", "adam", 0.001, 256, 5),
]


def scaled_split(x, y):
    x, x_test, y, y_test = train_test_split(x, y, test_size=0.25, random_state=0, stratify=y)
    scaler = StandardScaler().fit(x)
    return scaler.transform(x), y, scaler.transform(x_test), y_test


def timed(make, x, y, x_test, y_test):
    """The best time and the mean accuracy of three seeds."""
    times, models = [], []
    time.sleep(0.3)  # the other library's idle BLAS threads spin for a while
    for seed in range(3):
        start = time.perf_counter()
        model = make(seed).fit(x, y)
        times.append(time.perf_counter() - start)
        models.append(model)
    return min(times), np.mean([model.score(x_test, y_test) for model in models])


def speed_row(split, name, hidden, activation, optimiser, rate, batch, epochs):
    def ours(seed):
        return MLP(hidden, activation, rate, batch, epochs, seed, optimiser, decay=0)

    def theirs(seed):
        return MLPClassifier(
            hidden,
            {"sigmoid": "logistic"}.get(activation, activation),
            solver=optimiser,
            learning_rate_init=rate,
            batch_size=batch,
            max_iter=epochs,
            n_iter_no_change=epochs,
            momentum=0,
            alpha=0,
            random_state=seed,
        )

    x, y, *test = split
    ours(0).fit(x, y)  # loads the compiled trainer
    own, accuracy = timed(ours, *split)
    double, peer_accuracy = timed(theirs, *split)
    single, _ = timed(theirs, x.astype("float32"), y, *test)
    return (
        f"| {name}, {'-'.join(map(str, hidden))} {activation}, {optimiser} | {batch} | {epochs} "
        f"| {own * 1e3:.0f} ms | {double * 1e3:.0f} ms | {double / own:.1f}× | {single / own:.1f}× "
        f"| {accuracy:.3f} | {peer_accuracy:.3f} |"
    )


def accuracy_row(name, splits):
    scores = [
        [
            model.fit(x, y).score(x_test, y_test)
            for model in (
                MLP(seed=seed),
                make_pipeline(StandardScaler(), MLPClassifier(random_state=seed)),
            )
        ]
        for seed, (x, y, x_test, y_test) in enumerate(splits)
    ]
    ours, theirs = np.mean(scores, axis=0)
    return f"| {name} | {len(splits)} | {ours:.1%} | {theirs:.1%} |"


def main():
    warnings.filterwarnings("ignore", "Stochastic Optimizer")
    digits = load_digits(return_X_y=True)
    synthetic = make_classification(12_000, 100, n_informative=30, n_classes=5, random_state=0)
    splits = {"digits": scaled_split(*digits), "synthetic": scaled_split(*synthetic)}
    print(
        "| Training | Batch | Epochs | aiplab | scikit-learn | Ratio | Ratio to its float32 "
        "| aiplab accuracy | scikit-learn accuracy |\n|---|" + "--:|" * 8
    )
    for case in CASES:
        print(speed_row(splits[case[0]], *case), flush=True)

    print("\n| Default held-out accuracy | Splits | aiplab | scikit-learn |\n|---|--:|--:|--:|")
    parts = (train_test_split(*digits, test_size=0.2, random_state=s) for s in range(10))
    print(accuracy_row("digits", [(x, y, x_test, y_test) for x, x_test, y, y_test in parts]))
    for path in sorted((Path(sys.argv[1]) if sys.argv[1:] else TABLES).glob("*.csv")):
        table = open_table(str(path))
        for target in (None, *["species"] * ("species" in table.names)):
            sets = [make_dataset(table, target, seed=seed) for seed in range(20)]
            name = f"{path.stem}, {target or 'last column'}"
            print(
                accuracy_row(name, [(*data.training, *data.held_out) for data in sets]), flush=True
            )

    xor = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    learnt = sum(MLP(seed=seed).fit(*xor).score(*xor) == 1 for seed in range(100))
    print(f"\nXOR is learnt on {learnt} of 100 seeds.")


if __name__ == "__main__":
    with threadpool_limits(int(os.environ.get("OMP_NUM_THREADS", "1"))):
        main()
