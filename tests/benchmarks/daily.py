"""A stored model in operation: its speed, and whether degraded bands still cover.

Run it with `python -m tests.benchmarks.daily RUN_DIR`, on a run that has a test period.
"""

import sys
import time

import numpy as np
import pandas as pd

import hydroplug
from tests.benchmarks.startup import BASELINE, seconds

DAY = pd.Timedelta(days=1)


def held_by_lead(table, truth):
    rows = table.assign(came=truth.reindex(table["valid_date"]).to_numpy()).dropna(subset="came")
    rows["held"] = rows["came"].between(rows["q05_m3s"], rows["q95_m3s"])
    return rows.groupby("lead_hours")["held"]


def main(folder):
    run = hydroplug.open_run(folder)
    headline = run.predictions["forcing"].iloc[0]
    backtest = run.predictions.query(
        "model == 'stack' and forcing == @headline", local_dict={"headline": headline}
    )
    issues = backtest["issue_date"].drop_duplicates().sort_values().iloc[5:-5]
    issue = issues.iloc[len(issues) // 2]

    command = ["-m", "hydroplug", "forecast", folder, "--issue-date", f"{issue:%Y-%m-%d}"]
    print(f"{BASELINE[1]}: {seconds(BASELINE, 3):.2f} s")
    print(f"hydroplug forecast: {seconds(command, 3):.2f} s")
    run.forecast(issue)
    began = time.perf_counter()
    table = run.forecast(issue)
    print(f"Run.forecast: {time.perf_counter() - began:.2f} s")
    numbers = table.filter(regex="^(forecast|q..)_m3s").columns
    expected = backtest.loc[backtest["issue_date"] == issue, numbers].to_numpy()
    difference = np.abs(table[numbers].to_numpy() / expected - 1).max()
    print(f"Largest relative difference from the backtest: {difference:.0e}")

    truth = run.observations.set_index("date")["flow_m3s"]
    mornings = issues[np.random.default_rng(0).random(len(issues)) < 0.1]
    gappy = {"path": truth.mask(truth.index.isin(mornings - DAY)), "unit": "m3/s"}
    began = time.perf_counter()
    table = pd.concat(run.forecast(morning, flow=gappy) for morning in mornings)
    print(
        f"A tenth of readings lost: {(time.perf_counter() - began) / len(mornings):.2f} s a morning"
    )
    nothing_lost = held_by_lead(backtest[backtest["issue_date"].isin(mornings)], truth).mean()
    for lead, inside in held_by_lead(table, truth):
        print(
            f"  {lead} h: the 5-95% band held on {inside.mean():.0%} of {len(inside)} mornings,"
            f" and on {nothing_lost[lead]:.0%} of them with nothing lost"
        )


if __name__ == "__main__":
    main(sys.argv[1])
