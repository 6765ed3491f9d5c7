import csv
from collections import Counter, defaultdict

from click.testing import CliRunner

from firmware_sim.cli import main


def history(out, *options):
    result = CliRunner().invoke(main, ["history", f"--out={out}", "--days=5", *options])
    return result.output, sorted(out.glob("*/*.csv"))


def test_each_region_buys_more_of_its_favourites_than_the_others_do(tmp_path):
    said, files = history(tmp_path, "--stores=8")
    sold = defaultdict(Counter)
    for row in (row for file in files for row in csv.DictReader(file.read_text().splitlines())):
        sold[row["Region"]][row["Item"]] += 1
    for line in said.splitlines()[1:]:
        region, favourites = line.split()[1], line.split("favours ")[1].rstrip(".").split(", ")
        assert max(sold, key=lambda one: sum(sold[one][item] for item in favourites)) == region
    assert len(sold) == 4


def test_a_seed_gives_the_same_files_and_they_import(office, tmp_path):
    (_, (one,)), (_, (other,)) = (history(tmp_path / n, "--stores=1", "--flaws=0") for n in "ab")
    assert one.read_bytes() == other.read_bytes()
    report = office.import_orders(one.read_bytes())
    assert report.added == 5 * 250
    assert "Rows are in the order of adding" in " ".join(map(str, report.file.table.notes))


def test_a_folder_that_holds_files_is_refused(tmp_path):
    (tmp_path / "mine.txt").touch()
    assert "new or empty folder" in history(tmp_path)[0]
