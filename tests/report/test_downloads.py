import io
import json
import pickle
import re
import zipfile
from functools import partial

from seedui.analysis.figures import Figures
from seedui.report.downloads import FILES, report_file
from seedui.store import Store
from tests.report.studies import answer, whole_study
from tests.support import make_dataset


def test_no_download_names_an_annotator_and_the_latex_comes_with_its_figures(tmp_path):
    with Store(tmp_path, make_dataset(48)) as store:
        whole_study(store)
        # As the worker process gets them.
        files = {
            name: pickle.loads(pickle.dumps(partial(report_file, name=name)))(Figures(store.snapshot()))
            for name in FILES
        }
    archive = zipfile.ZipFile(io.BytesIO(files.pop("report-latex.zip")))
    source = archive.read("report.tex")
    shown = re.findall(r"figures/[\w-]+\.pdf", source.decode())
    assert shown and set(shown) <= set(archive.namelist())
    assert not any(re.search(rb"Person-|Guesser|C0DE", content) for content in (source, *files.values()))
    assert b"12 annotators gave" in files["methods.txt"] and b"Pick the best choice." in files["methods.txt"]


def test_a_models_few_picks_give_no_key_away(store):
    answer(store, "m", ["q1"], kind="model")
    (model,) = json.loads(report_file(Figures(store.snapshot()), "report.json"))["models"]
    assert (model["position_shares"], model["position_bias"]) == ({}, None)
