"""Real tables to predict from."""

import csv
import lzma

import numpy as np

from precedent.descriptors.spine import reference

_NHANES = {
    "DXXFEM": [f"DXX{part}{what}" for part in ("OF", "NK", "TR", "IN", "WD") for what in ("BMD", "BMC", "A")],
    "DEMO": ["RIDAGEYR", "RIAGENDR"],
    "BMX": ["BMXWT", "BMXHT", "BMXBMI", "BMXLEG", "BMXARML", "BMXARMC", "BMXWAIST", "BMXTRI", "BMXSUB"],
    "BIOPRO": [
        f"LBXS{each}"
        for each in [
            "AL",
            "ATSI",
            "ASSI",
            "APSI",
            "BU",
            "CA",
            "CH",
            "C3SI",
            "CR",
            "GTSI",
            "GL",
            "IR",
            "LDSI",
            "PH",
            "TB",
            "TP",
            "TR",
            "UA",
        ]
    ],
}


def nhanes(real_data):
    """Adults with a spine DXA: femur, body and blood data with their gaps; feature sets; spine BMD; osteopenia."""

    def table(name):
        rows = {}
        for cycle in "DE":
            with lzma.open(real_data / f"tables/nhanes/{name}_{cycle}.csv.xz", "rt") as stream:
                rows |= {row["SEQN"]: row for row in csv.DictReader(stream)}
        return rows

    tables = {name: table(name) for name in (*_NHANES, "DXXSPN")}
    bmd = {key: _number(row["DXXOSBMD"]) for key, row in tables["DXXSPN"].items()}
    people = [key for key in bmd if bmd[key] > 0 and _number(tables["DEMO"][key]["RIDAGEYR"]) >= 20]
    columns = [(name, each) for name, own in _NHANES.items() for each in own]
    X = np.array([[_number(tables[name].get(key, {}).get(each)) for name, each in columns] for key in people])
    sets = [np.flatnonzero([name == own for own, _ in columns]) for name in _NHANES]
    y = np.array([bmd[key] for key in people])
    return X, sets, y, np.array([reference.t_score(each) < -1 for each in y], int)


def verse(real_data):
    """CT BMD and age, and the DXA T-score. A BMD of 0 is missing."""
    with (real_data / "tables/verse2019.csv").open() as stream:
        rows = {row["subject_ID"]: row for row in csv.DictReader(stream) if np.isfinite(_number(row["DXA T-value"]))}
    X = np.array([[_number(row["BMD"]) or np.nan, _number(row["age_ct"])] for row in rows.values()])
    return X, np.array([_number(row["DXA T-value"]) for row in rows.values()])


def _number(text):
    return float(text) if text and text != "NA" else np.nan
