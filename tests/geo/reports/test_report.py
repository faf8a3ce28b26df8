import html
import json
import os
import re
import shutil
import subprocess
from base64 import b64decode

import pandas as pd
import pytest

import geo

ALWAYS = {"map-accounts", "map-per-head", "shares", "weights", "importance", "importance-normalised"}
SHAP = {"shap-beeswarm", "shap-mean-impact"}
WITH_TRUTH = {"accuracy-coverage", "calibration", "accuracy-by-country-size"}
MARKUP = "<img src=x onerror=alert(1)>"


def pictures(page):
    return {path.stem for path in page.parent.glob("*.png") if not path.stem.startswith("example")}


def all_text(page):
    text = page.read_text(encoding="utf-8")
    return text + "".join(b64decode(drawing).decode() for drawing in re.findall(r'base64,([^"]*)', text))


@pytest.fixture(scope="module")
def accounts(example_data):
    return geo.read_accounts(example_data / "accounts.csv")


@pytest.fixture(scope="module")
def page(accounts, tmp_path_factory):
    return geo.report(accounts, tmp_path_factory.mktemp("report"))


def test_every_figure_is_there_with_a_sentence_and_an_image(page, accounts):
    text = page.read_text(encoding="utf-8")
    assert pictures(page) == ALWAYS | SHAP | WITH_TRUTH
    assert text.count("<figure") == text.count("<figcaption>") == len(list(page.parent.glob("*.png")))
    assert all(heading in text for heading in ("Signal scorecard", "Commonest confusions", "Example 1"))
    assert f"answers {geo.predict(accounts)['prediction'].count()} of {len(accounts)} accounts" in text


def test_it_names_and_quotes_nobody(page, accounts):
    text = all_text(page)
    private = accounts[["account", "bio", "url", "phone", "email"]].stack().dropna()
    assert [each for each in (*private, "Leipzig") if html.escape(each) in text] == []


def test_without_truth_it_leaves_out_the_scores_and_named_text_stays_text(run_geo, page, tmp_path):
    folder = shutil.copytree(page.parent, tmp_path / "report")
    account = {"account": [MARKUP], "bio": ["Kuchen aus Leipzig"], "location": [f"Germany {MARKUP}"]}
    pd.DataFrame(account).to_csv(tmp_path / "one.csv", index=False)
    result = run_geo("report", tmp_path / "one.csv", "--name-accounts", "-o", folder)

    assert "need the truth are left out" in result.stderr
    assert pictures(folder / "index.html") == ALWAYS | SHAP
    assert MARKUP not in all_text(folder / "index.html")
    assert html.escape(MARKUP) in all_text(folder / "index.html")


def test_a_voting_model_has_no_shap(accounts, labelled_profiles, tmp_path):
    page = geo.report(accounts, tmp_path, geo.train(labelled_profiles, method="voting"))
    assert pictures(page) == ALWAYS | WITH_TRUTH


def test_accounts_without_evidence_still_get_a_page(tmp_path):
    page = geo.report(pd.DataFrame({"bio": ["", ""], "country": ["DE", "NA"]}), tmp_path)
    assert "nothing to map" in page.read_text(encoding="utf-8")


def test_someone_elses_page_is_not_replaced(accounts, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(geo.GeoError, match="not part of a report"):
        geo.report(accounts, tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


#: The report allows no script, so a page around it does the measuring.
FRAMES = """<iframe src="index.html" width="360"></iframe>
<iframe src="index.html" width="1280"></iframe><output></output>
<script>onload = () => document.querySelector("output").textContent = JSON.stringify([0, 1].map(at => {
  const page = frames[at].document;
  return {overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
          widths: [...page.images].map(image => image.naturalWidth && image.width)};
}))</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_a_browser_shows_the_page_alone_at_phone_and_desktop_width(page, tmp_path):
    shutil.copy(page, tmp_path)
    (tmp_path / "frames.html").write_text(FRAMES)
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    command = ["chromium", "--headless", "--no-first-run", *(f"--disable-{each}" for each in quiet)]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command += [f"--user-data-dir={tmp_path / 'profile'}", "--allow-file-access-from-files", "--dump-dom"]
    shown = subprocess.run(
        [*command, (tmp_path / "frames.html").as_uri()], capture_output=True, text=True, timeout=120, check=True
    )
    phone, desktop = json.loads(re.search("<output>(.*)</output>", shown.stdout)[1])

    assert phone["overflow"] == desktop["overflow"] == 0
    assert len(phone["widths"]) == len(list(page.parent.glob("*.png")))
    assert min(phone["widths"]) >= 300
    assert min(desktop["widths"]) >= 600
