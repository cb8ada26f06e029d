"""radcore on scikit-learn's breast cancer data: make demo"""

from sklearn.datasets import load_breast_cancer

import radcore as rc


def main() -> None:
    x, y = load_breast_cancer(return_X_y=True, as_frame=True)
    stumps, (m, d) = rc.Stumps(), x.shape
    fit = rc.erm(stumps, x, y)
    size = rc.restriction(stumps, x).size
    complexity = rc.rademacher(stumps, x, draws=10_000, rng=0)
    growth_bound = rc.bounds.rademacher_from_growth(rc.growth(stumps, m, d=d), m)
    print(f"Best stump:        {fit.rule} is benign, with {fit.loss} errors in {m}")
    print(f"Size of H_S:       {size:,} labellings")
    print(f"Complexity:        {complexity}")
    print(f"The notes' bound:  R <= {growth_bound:.3f}, so with 95% confidence the excess risk is at most", end=" ")
    print(f"{rc.bounds.mcdiarmid_excess(growth_bound, m, 0.05):.3f}\n")
    print(rc.certify(stumps, x, y))


if __name__ == "__main__":
    main()
