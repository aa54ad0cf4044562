"""Our errors on CEC 2013 beside published ones."""

from benchmarks._cec import NAMES, errors, ours
from benchmarks._report import table, versions

# Akhmedova, Stanovov and Semenkin (2018), tables 1 and 2: mean and deviation, in the
# order of NAMES. Their DE+PSO figure for Lunacek includes the function's bias of 400,
# which is taken out here.
DE_PSO = {
    10: [
        (7938.187, 6822.876), (0, 0), (1.02124, 1.573946), (250.1268, 210.6275),
        (20.38666, 0.08296), (0.784695, 0.59639), (1.03128, 0.318048),
        (26.7397, 8.804002), (5.144066, 1.779369), (2.243501, 1.533782),
    ],
    30: [
        (64229.88, 27481.72), (0, 0), (26.63419, 17.60181), (1181.418, 456.6138),
        (20.95772, 0.05761), (0.125361, 0.070245), (2.191093, 0.557353),
        (151.6246, 38.90682), (32.4709, 4.694926), (31.63147, 13.15674),
    ],
}  # fmt: skip
COBRA = {
    10: [
        0.03319, 0.00158, 2.093e-5, 101.998, 20.1078,
        17.2175, 0.48966, 10.0948, 4.36357, 6.34905,
    ],
    30: [
        0.37206, 0.01768, 0.00059, 651.786, 21.0862,
        27.0826, 1.10279, 33.0245, 36.8419, 10.2876,
    ],
}  # fmt: skip
# The better mean of SHADE and NBIPOP-aCMA-ES in the competition.
CHAMPIONS = {10: [0, 0, 0, 0.0049, 20.34, 0, 0.120, 11.29, 0.232, 0]}


def compare(n_dims, n_runs):
    """Return the table for one dimension, with the counts of functions matched."""
    solvers = {name: ours(name) for name in ("de_pso", "cobra", "lshade", "auto")}
    results = errors(solvers, NAMES, n_dims, n_runs)
    rows, n_like_paper, n_like_champions = [], 0, 0
    for k, (number, name) in enumerate(NAMES.items()):
        cells = {
            solver: f"{runs[k].mean():.4g} ± {runs[k].std(ddof=1):.4g}"
            for solver, runs in results.items()
        }
        mean, deviation = DE_PSO[n_dims][k]
        n_like_paper += results["de_pso"][k].mean() <= mean + deviation
        row = {
            "Function": f"F{number} {name}",
            "`de_pso`": cells["de_pso"],
            "Paper's DE+PSO": f"{mean:.4g} ± {deviation:.4g}",
            "`cobra`": cells["cobra"],
            "Paper's COBRA": f"{COBRA[n_dims][k]:.4g}",
            "`lshade`": cells["lshade"],
            "`auto`": cells["auto"],
        }
        if n_dims in CHAMPIONS:
            row["Champions"] = best = CHAMPIONS[n_dims][k]
            n_like_champions += results["auto"][k].mean() <= max(
                1.1 * best, best + 0.01
            )
        rows.append(row)

    summary = (
        f"{n_runs} runs. `de_pso` is no worse than the paper's mean plus one deviation "
        f"on {n_like_paper} of 10."
    )
    if n_dims in CHAMPIONS:
        summary += (
            f" `auto` is within 10% or 0.01 of the champions, or better, on "
            f"{n_like_champions} of 10."
        )
    return f"{table(rows)}\n\n{summary} {versions('pygmo', 'cmaes')}"
