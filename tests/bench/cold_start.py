"""usage: cold_start.py TABLE. The script that one would write for a 10-fold ridge score."""

import json
import sys

import polars as pl
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = pl.read_csv(sys.argv[1])
model = make_pipeline(StandardScaler(), Ridge())
splits = KFold(10, shuffle=True, random_state=0)
scores = cross_val_score(model, table.drop("y").to_numpy(), table["y"].to_numpy(), cv=splits)
print(json.dumps({"score": scores.mean()}))
