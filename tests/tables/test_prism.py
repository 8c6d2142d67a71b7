"""Prism's projects. The made-up ones here follow the layout of those that Prism 10 saves."""

import io
import json
import zipfile

import pytest
from support import unshipped

from holdsup import InputError
from holdsup.files import Upload
from holdsup.tables import sheet_names
from holdsup.tables.groups import read_groups


def project(kind, shape, sets, cells, **table):
    described = {"uid": "T", "format": kind, "dataFormat": shape, "dataSets": [name for name in sets if name != "X"]}
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("document.json", json.dumps({"sheets": {"data": ["S"]}}))
        archive.writestr("data/sheets/S/sheet.json", json.dumps({"title": "Weight", "table": described | table}))
        archive.writestr("data/tables/T/data.csv", cells)
        for name, own in sets.items():
            archive.writestr(f"data/sets/{name}.json", json.dumps({"title": name, "format": shape} | own))
    return Upload("study.prism", stream.getvalue())


def found(file, **options):
    return {name: group.values.tolist() or group[:3] for name, group in read_groups(file, **options).stages[""].items()}


def test_exclusions_are_read_from_the_data_sets():
    some = {"cellAttributes": [{"rows": "0~1", "attributes": ["NUMERIC", "EXCLUDED"]}]}
    most = {"commonAttributes": ["EXCLUDED"], "cellAttributes": [{"rows": "3", "attributes": ["NUMERIC"]}]}
    sets = {"WT": {"replicates": [some]}, "KO": {"title": {"string": "KO -/-"}, "replicates": [most]}}
    file = project("column", "y_single", sets, "1,5\n2,6\n3,7\n4,8\n")
    assert found(file) == {"WT": [3, 4], "KO -/-": [8]}
    assert "star (WT row 1, KO -/- row 1, WT row 2," in str(read_groups(file).usage)


def test_a_series_is_compared_at_one_time_unless_each_value_is_another_animal():
    excluded = {
        "replicate ranges": [
            {"range": "1~2", "replicate": {"cellAttributes": [{"rows": "1", "attributes": ["EXCLUDED"]}]}}
        ]
    }
    sets = {"X": {"title": "Day", "format": "y_single"}, "WT": excluded, "KO": {}}
    file = project("xy", "y_replicates", sets, "0,1,2,3,4,5,6\n7,2,3,4,6,7,9\n", replicatesCount=3, xDataSet="X")
    with pytest.raises(InputError, match=r"where=\{'Day': '7'\}"):
        found(file)
    assert found(file, where={"Day": 7}) == {"WT": [2], "KO": [6, 7, 9]}
    assert list(found(file, layout="long")) == ["WT / 0", "WT / 7", "KO / 0", "KO / 7"]
    assert found(file, ignore="Day")["KO"] == [4, 5, 6, 6, 7, 9]


def test_a_table_that_shows_cvs_stores_sds():
    sets = {name: {"format": "y_sd_n"} for name in ("WT", "KO")}
    assert found(project("grouped", "y_cv_n", sets, "20,2,5,30,3,6\n")) == {"WT": (5, 20, 16), "KO": (6, 30, 45)}


def test_survival_times_are_compared_only_if_none_is_censored():
    def survival(last):
        return project(
            "survival", "y_single", {"X": {}, "WT": {}, "KO": {}}, f"9,1,\n12,1,\n20,,1\n30,,{last}\n", xDataSet="X"
        )

    assert found(survival(1)) == {"WT": [9, 12], "KO": [20, 30]}
    with pytest.raises(InputError, match="survival analysis"):
        found(survival(0))


def test_variables_are_not_groups_and_columns_without_a_description_are_not_dropped():
    sets = {"body": {}, "brain": {}}
    with pytest.raises(InputError, match="another variable"):
        found(project("multivariable", "y_single", sets, "9.4,0.44\n8.8,0.42\n"))
    with pytest.raises(InputError, match="more columns than it describes"):
        found(project("column", "y_single", sets, "9.4,0.44,1\n8.8,0.42,2\n"))


@pytest.mark.parametrize("sheet", range(1, 15))
def test_a_project_that_prism_saved_reads_alike_in_both_formats(sheet):
    def outcome(suffix):
        path = unshipped(f"data/prism/demo_dataset.{suffix}")
        assert len(sheet_names(path)) == 14
        try:
            groups = read_groups(path, sheet=sheet, layout="long").stages[""]
        except InputError as error:
            return {str(error).replace(path.name, ""): 0}
        return {f"{name} {at}": figure for name, group in groups.items() for at, figure in enumerate(group[:3])}

    # The older format keeps seven digits.
    assert outcome("prism") == pytest.approx(outcome("pzfx"), rel=1e-5)
