import sys
from pathlib import Path

import papers
from paper_tables import TABLES

from hf_slu.recipes.catalog import RECIPES


def test_stored_cells_are_skipped_and_rendered_beside_the_papers(tmp_path, monkeypatch, capsys):
    ran = []

    def run(cell, source):
        ran.append((cell["recipe"], cell["seed"]))
        return {"slot_f1": 70 + cell["seed"]}

    monkeypatch.setattr(papers, "run", run)
    for part in ("1/2", "1/1"):
        arguments = ["lan-2", "--claims", "--part", part, "--results", str(tmp_path / "cells.jsonl")]
        monkeypatch.setattr(sys, "argv", ["papers.py", *arguments])
        papers.main()
    assert len(ran) == len(set(ran)) == 9
    assert "| STM | 71.0 ± 1.0 | 67.25 |  | 71.04 |" in capsys.readouterr().out


def test_every_row_names_a_recipe_and_fills_its_columns():
    for table in TABLES.values():
        for row in table.rows:
            assert row.system.recipe in RECIPES and len(row.paper) == len(table.columns)
            assert set(row.claims) <= set(table.columns)


def test_the_docs_tables_are_those_of_the_stored_cells():
    page = (Path(__file__).parents[1] / "docs" / "papers.md").read_text("utf-8")
    results = papers.read(papers.RESULTS)
    assert all(papers.render(table, results) in page for table in TABLES.values())
    assert papers.with_tables(page.replace("| STM | ", "| STM | 1"), TABLES.values(), results) == page
