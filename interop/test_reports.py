"""The reports in Chromium, LibreOffice and the FinOps Foundation's validator."""

import csv
import os
import re
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright
from workspace import Workspace

ROOT = Path(__file__).parent.parent
TURKISH = "Şişli Çarşı İğne"
PAGES = ["2026-03/index.html", "2026-02/brands/lodos/index.html"]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("holding"))
    workspace.tributary("demo", ".", "--statements", "2000")
    return workspace


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """March is closed, and April has its true-ups."""
    folder = tmp_path_factory.mktemp("awkward") / "workspace"
    workspace = Workspace(shutil.copytree(ROOT / "cmd/tributary/testdata/awkward_names", folder))
    workspace.tributary("run")
    workspace.tributary("close", "2026-03", "--accept")
    (folder / "bill/b.csv").write_text(
        "USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY\n2026-03-02,compute,EUR,66\n2026-04-01,storage,EUR,1\n"
    )
    workspace.tributary("run")
    return workspace


def program(name):
    return shutil.which(name) or pytest.fail(f"{name} is not on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=program("chromium"),
            chromium_sandbox=os.geteuid() != 0,
            args=["--disable-background-networking", "--disable-component-update", "--disable-quic"],
        )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        yield context.new_page()


def visit(page, workspace, name):
    page.goto((workspace.folder / "reports" / name).as_uri())


def total(workspace, where):
    [(amount,)] = workspace.rows(f"select sum(amount) from gold.chargeback where {where}")
    return Decimal(amount)


def test_the_page_needs_nothing_but_itself(demo, page):
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    visit(page, demo, PAGES[0])
    assert (requests, complaints) == ([page.url], [])
    everyone = total(demo, "period = '2026-03'")
    assert page.locator(".value").first.inner_text() == f"{everyone:,}"
    assert page.locator(".status").inner_text() == "PROVISIONAL"
    assert page.locator(".day").count() == 31
    assert page.locator(".flow").bounding_box()["height"] > 300

    page.get_by_role("link", name="lodos").click()
    own = total(demo, "period = '2026-03' and brand = 'lodos'")
    assert page.locator(".value").first.inner_text() == f"{own:,}"
    for link in page.locator("nav a").all():
        assert (demo.folder / "reports/2026-03/brands/lodos" / link.get_attribute("href")).is_file()


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_fits_the_screen(demo, page, name, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, demo, name)
    # On a phone, the flow scrolls within its own frame.
    boxes = "html, .headlines div" + (", .scroll" if width > 1000 else ", .scroll:has(table)")
    assert overflowing(page, boxes) == []
    labels = [label.bounding_box() for label in page.locator(".flow text:not(.amount)").all()]
    assert len(labels) > 10
    assert [(a, b) for i, a in enumerate(labels) for b in labels[:i] if overlap(a, b)] == []


def overflowing(page, selector):
    return page.locator(selector).evaluate_all(
        "all => all.filter(box => box.scrollWidth > box.clientWidth).map(box => box.innerText.slice(0, 60))"
    )


def overlap(a, b):
    axes = [("x", "width"), ("y", "height")]
    return all(a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in axes)


@pytest.mark.parametrize("name", PAGES)
def test_nothing_is_cut_off_in_print(demo, page, name):
    visit(page, demo, name)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})  # A4 within its margins.
    assert overflowing(page, "html, section") == []
    assert 2 <= len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) <= 7


@pytest.mark.parametrize("brand", ["=1+1", "<b>x", "../../out", TURKISH])
def test_a_name_is_text_and_its_link_works(awkward, page, brand):
    visit(page, awkward, "2026-03/index.html")
    assert page.locator("b").count() == 0
    page.get_by_role("link", name=brand, exact=True).click()
    assert page.locator("h1").inner_text() == brand + " CLOSED"


def libreoffice(file, to, folder):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", to, "--outdir", folder, file]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    return folder / f"{file.stem}.{to}"


def cells(spreadsheet):
    """Each cell of a flat OpenDocument file, as its attributes and its text."""
    return [
        {name.rpartition("}")[2]: value for name, value in reversed(cell.attrib.items())}
        | {"text": "".join(cell.itertext()).strip()}
        for cell in ElementTree.parse(spreadsheet).iterfind(".//{*}table-cell")
    ]


@pytest.mark.parametrize("name", ["statement.xlsx", "lines.csv", "journal.csv"])
def test_libreoffice_runs_no_name(awkward, tmp_path, name):
    found = cells(libreoffice(awkward.folder / "reports/2026-03/group" / name, "fods", tmp_path))
    assert [cell for cell in found if "formula" in cell] == []
    assert any(cell["text"].lstrip("'") == "=1+1" for cell in found)


def test_libreoffice_sees_numbers_and_dates(awkward, tmp_path):
    found = cells(libreoffice(awkward.folder / "reports/2026-03/group/statement.xlsx", "fods", tmp_path))
    typed = {
        (cell.get("value-type"), cell.get("value", cell.get("date-value")), cell["text"]) for cell in found
    }
    assert {
        ("float", "2950.3", "2,950.30"),
        ("date", "2026-03-31", "2026-03-31"),
        ("percentage", "0.44697", "44.7%"),
        ("string", None, "0100"),
        ("string", None, TURKISH),
    } <= typed


def focus_failures(file):
    environment = ROOT / ".tools/focus"
    # The validator looks for its list of currencies relative to its own package.
    [package] = environment.glob("lib/python3.??/site-packages/focus_validator")
    (file.parent / package.name).symlink_to(package)
    command = [environment / "bin/focus-validator", "--data-file", file, "--validate-version", "1.2"]
    command += ["--block-download", "--applicability-criteria", "ACCOUNT_NAMING_SUPPORTED"]
    output = subprocess.run(command, cwd=file.parent, check=True, capture_output=True, text=True).stdout
    assert output.count(": PASS") > 100, output
    return re.findall(r"(\S+): FAIL", output)


@pytest.mark.parametrize(
    ("holding", "name"),
    [("demo", "2026-03/group"), ("demo", "2026-03/brands/lodos"), ("awkward", "2026-04/group")],
)
def test_focus_validator(request, tmp_path, holding, name):
    file = Path(
        shutil.copy(request.getfixturevalue(holding).folder / "reports" / name / "focus.csv", tmp_path)
    )
    with file.open(encoding="utf-8") as rows:
        assert any(row["ChargeClass"] == "Correction" for row in csv.DictReader(rows)) == (
            holding == "awkward"
        )
    # One half of an either-or, whose other half passes.
    assert focus_failures(file) == ["InvoiceId-C-004-C"]
