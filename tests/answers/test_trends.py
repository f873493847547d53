import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import sparklda
from sparklda.errors import InputError


@pytest.fixture
def trends(cli, shared_model):
    def by_topic(*flags, model=shared_model):
        return {each["topic"]: each for each in json.loads(cli("trends", model, "--json", *flags))}

    return by_topic


def test_a_planted_rise_comes_first_with_the_slope_of_least_squares(trends, letters, shares, topic_of):
    found, music = trends("--by", "Sent", "--every", "year"), topic_of["music"]
    years = (pd.to_datetime(letters.sent) - pd.Timestamp("2010")).dt.days / 365.2425
    assert next(iter(found)) == music
    assert found[music]["is_significant"]
    assert found[music]["slope"] == pytest.approx(
        sm.OLS(shares[music], sm.add_constant(years)).fit().params.iloc[1]
    )
    values, means = pd.DataFrame(found[music]["values"]), shares[music].groupby(letters.sent.str[:4]).mean()
    assert (values.value.tolist(), set(values.documents)) == (means.index.tolist(), {30})
    np.testing.assert_allclose(values[["share", "lift"]].T, [means, means / shares[music].mean()])
    assert ((values.low < values.share) & (values.share < values.high)).all()


def test_a_difference_between_clustered_rows_agrees_with_statsmodels(trends, letters, shares, topic_of):
    found = trends("--by", "region", "--unit", "writer")
    units = pd.factorize(letters.writer.fillna(letters.id.astype(str)))[0]
    design = sm.add_constant((letters.region == "north").astype(float))
    assert next(iter(found)) == topic_of["sea"]
    assert [found[topic_of["sea"]][key] for key in ("slope", "highest", "lowest")] == [None, "north", "south"]
    fit = sm.OLS(shares[topic_of["sea"]], design).fit(
        cov_type="cluster", cov_kwds={"groups": units}, use_t=True
    )
    assert np.log(found[topic_of["sea"]]["p_value"]) == pytest.approx(
        np.log(3 * fit.pvalues.iloc[1]), rel=0.1
    )


def test_topics_with_one_name_add_up(cli, model, trends, letters, shares):
    cli("name", model, "0=Both", "2=Both")
    both = trends("--by", "region", model=model)[0]
    assert both["topics"] == [0, 2]
    expected = (shares[0] + shares[2]).groupby(letters.region).mean()
    np.testing.assert_allclose([each["share"] for each in both["values"]], expected, rtol=1e-6)


def test_the_table_says_what_was_counted(cli, shared_model):
    shown = cli("trends", shared_model, "--by", "score", "--unit", "writer")
    assert "308 documents" in shown
    assert "52 left out" in shown
    assert "123 independent units" in shown  # 118 writers, and 5 letters without one.


def test_ambiguous_dates_and_wrong_columns_get_a_message(trends):
    for flags, message in (
        (["--by", "slashed"], "ambiguous; pass --read-as day-first or month-first"),
        (["--by", "region", "--every", "year"], "--every needs dates"),
        (["--by", "region", "--unit", "author"], "no column 'author' for --unit"),
    ):
        with pytest.raises(InputError, match=message):
            trends(*flags)
    given = ["--by", "region", "--adjust", "slashed", "--where", "slashed<2015", "--read-as", "month-first"]
    assert sum(each["documents"] for each in trends(*given)[0]["values"]) == 150
    months = trends("--by", "slashed", "--read-as", "month-first", "--every", "month")
    assert [each["value"] for each in months[0]["values"][:2]] == ["2010-01", "2010-02"]


def test_spark_gives_the_same(trends):
    flags = ["--by", "sent", "--within", "region", "--where", "score>5", "--unit", "writer"]
    embedded, on_spark = (
        pd.json_normalize(list(trends(*flags, "--runner", runner).values()), "values", ["topic", "p_value"])
        for runner in ("embedded", "spark")
    )
    pd.testing.assert_frame_equal(embedded.astype({"p_value": float}), on_spark.astype({"p_value": float}))


def test_python_asks_of_the_models_own_documents_or_of_any(trends, shared_model, letters, tmp_path):
    expected = [each["p_value"] for each in trends("--by", "region").values()]
    fitted = sparklda.fit(letters, text_column="Body", topics=3, keep_repeated=True)
    assert fitted.trends(by="region").p_value.tolist() == pytest.approx(expected, rel=0.2)
    sparklda.load_model(shared_model).save(tmp_path / "saved")
    alone = sparklda.load_model(tmp_path / "saved")
    assert alone.trends(letters, by="region").p_value.tolist() == pytest.approx(expected)
    with pytest.raises(InputError, match="pass a DataFrame"):
        alone.trends(by="region")


def test_the_output_names_what_was_found_and_what_was_held_fixed(trends):
    found = trends("--by", "region", "--adjust", "sent", "--adjust", "score", "--unit", "writer")[0]
    assert (found["unit"], found["adjusted_for"], found["bursts"]) == ("writer", ["sent", "score"], [])
    assert trends("--by", "region", "--unit", "none")[0]["unit"] is None


@pytest.mark.parametrize(
    ("conditions", "query"),
    [
        (["Region=NORTH "], "region == 'north'"),
        (["subject=sea", "subject=music", "region!=south"], "subject != 'kitchen' and region == 'north'"),
        (["sent=2012"], "sent.str.startswith('2012')"),
        (["sent >= 2012-03", "sent<=2014-Q2"], "'2012-03' <= sent < '2014-07'"),
        (["sent>2019", "score<350"], "sent > '2020' and score < 350"),
        (["score=10"], "score == 10"),
        (["writer="], "writer.isna()"),
        (["slashed=01/03/2010"], "slashed == '01/03/2010'"),
    ],
)
def test_where_narrows_the_documents(conditions, query, shared_model, letters, shares):
    model, wanted = sparklda.load_model(shared_model), letters.query(query)
    found = model.trends(by="subject", where=conditions).set_index("topic")
    assert found.share[1] == pytest.approx(shares[1][wanted.index].mean())
    assert set(model.find(topic=0, where=conditions, limit=999).id) == set(wanted.id.astype(str))


def test_a_condition_that_cannot_be_met_gets_its_reason(trends):
    for condition, message in (
        ("region=east", "no document has region=east; the values of 'region' include: north, south"),
        ("region>north", "needs numbers or dates"),
        ("region", "write COLUMN=VALUE"),
    ):
        with pytest.raises(sparklda.SparkldaError, match=message):
            trends("--by", "sent", "--where", condition)


def test_subjects_add_up_their_topics(cli, shared_model, trends, shares):
    subjects = pd.DataFrame(json.loads(cli("topics", shared_model, "--json"))).groupby("subject").topic
    found = {each["name"]: each["share"] for each in trends("--by", "region", "--level", "subject").values()}
    assert found == pytest.approx({name: shares[list(topics)].mean().sum() for name, topics in subjects})


def test_fields_zones_and_spellings_are_read_alike_by_trends_and_topics(cli, letters, tmp_path):
    some = letters[:60]
    evening = pd.to_datetime(["2024-01-31 20:00", "2024-03-31 20:00"] * 30)
    fields = zip(
        evening.strftime("%d/%b/%y %I:%M %p"), ["Billing", "billing", "Billing ", "Sales"] * 15, strict=True
    )
    table = {
        "text": some.Body,
        "fields": [{"created": created, "queue": queue} for created, queue in fields],
        "zoned": evening.tz_localize("America/Los_Angeles"),
        "offset": evening.strftime("%Y-%m-%dT%H:%M:%S-08:00"),
        "unix": evening.astype(int) // 10**9,
    }
    pd.DataFrame(table).to_parquet(tmp_path / "in.parquet")
    cli("train", tmp_path / "in.parquet", "--topics", "2", "--keep-repeated", "--out", tmp_path / "out")
    model, months = tmp_path / "out/models/default", {"2024-01": 30, "2024-03": 30}
    for by in ("fields.created", "zoned", "offset", "unix", "Fields.Queue"):
        expected, every = (
            ({"Billing": 45, "Sales": 15}, []) if "Queue" in by else (months, ["--every", "month"])
        )
        values = json.loads(cli("trends", model, "--by", by, *every, "--json"))[0]["values"]
        assert {each["value"]: each["documents"] for each in values} == expected
        assert {
            each["value"]: each["articles"] for each in json.loads(cli("topics", model, "--by", by, "--json"))
        } == expected
    with pytest.raises(InputError, match=r"name a field, such as fields\.created"):
        cli("trends", model, "--by", "fields")


def test_figures_show_the_tables_own_numbers(shared_model, topic_of):
    model = sparklda.load_model(shared_model).rename({topic_of["music"]: "<b>Music</b>"})
    by_year = model.trends(by="sent", every="year")
    values = pd.DataFrame(by_year.set_index("topic")["values"][topic_of["music"]])
    band, line = sparklda.plot_course(by_year, "<b>music</b>").data
    assert (list(line.y), line.x[0], line.name) == (
        list(values.share),
        "2010-01-01",
        "&lt;b&gt;Music&lt;/b&gt;",
    )
    assert list(band.y) == [*values.high, *values.low[::-1]]
    (point,) = sparklda.plot_effects(by_year[:1]).data
    assert [point.x[0], point.x[0] + point.error_x.array[0]] == pytest.approx(
        [100 * by_year.slope[0], 100 * by_year.slope_high[0]]
    )
    by_region = model.trends(by="region", where={"subject": ["sea", "music"]})
    (point,) = sparklda.plot_effects(by_region, topic_of["sea"], value="south").data
    north, south = by_region.set_index("topic")["values"][topic_of["sea"]]
    assert point.x[0] == pytest.approx(100 * (south["share"] - north["share"]))
    of_score = model.trends(of="score", by="sent")
    assert sorted(x for each in sparklda.plot_effects(of_score).data for x in each.x) == sorted(
        of_score.effect
    )
    assert sparklda.plot_course(of_score).layout.yaxis.title.text == "Mean score"
    with pytest.raises(InputError, match="plot_effects shows categories"):
        sparklda.plot_course(by_region)


def test_the_text_that_pieces_were_cut_from_is_their_unit(cli, letters, tmp_path):
    texts = (
        letters[:90]
        .groupby(letters.index[:90] // 6)
        .agg(text=("Body", "\n\n".join), region=("region", "first"))
    )
    at = np.where(texts.index % 2, "2024-01-31T20:00:00-08:00", "2024-03-01T00:30:00+09:00")
    texts.assign(at=at).to_csv(tmp_path / "in.csv", index=False)
    cli(
        "train",
        tmp_path / "in.csv",
        "--split",
        "paragraphs",
        "--topics",
        "2",
        "--keep-repeated",
        "--out",
        tmp_path / "out",
    )
    found = json.loads(
        cli("trends", tmp_path / "out/models/default", "--by", "at", "--every", "month", "--json")
    )[0]
    assert (found["unit"], [each["value"] for each in found["values"]]) == ("source", ["2024-01", "2024-03"])
