import pandas as pd

from nearline.report.charts.model import held_out_chart


def test_rarer_classes_are_pooled_so_that_every_row_stays_in_the_confusion_matrix(awkward):
    model = awkward.run.featured
    chart = held_out_chart(awkward.run, model)
    assert len(chart.y.names) == 31
    named = model.rows[["actual", "prediction"]].astype(str)
    named = named.where(named.isin(chart.y.names), "(others)")
    expected = pd.crosstab(named.actual, named.prediction)
    expected = expected.reindex(index=chart.y.names, columns=chart.x.names, fill_value=0)
    assert chart.counts.tolist() == expected.to_numpy().tolist()
