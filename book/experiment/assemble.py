"""Assemble the experiment as one static folder: python assemble.py FOLDER."""

import json
import re
import shutil
import sys
import tomllib
from itertools import cycle
from pathlib import Path
from string import Template
from urllib.parse import urlsplit

from speechacts import datasets, stimuli

HERE = Path(__file__).parent
SHAPES = 400  # the size of the pool; shape n is stimuli.feature("nonce", n)
SCRIPTS = {
    "jspsych.js": HERE / "node_modules/jspsych/dist/index.browser.min.js",
    "plugin-html-button-response.js": (
        HERE / "node_modules/@jspsych/plugin-html-button-response/dist/index.browser.min.js"
    ),
}
DEFAULTS = {
    "design": "improved",
    "contact": "",
    "datapipe_id": "",
    "datapipe_url": "",
    "file_type": "csv",
    "completion_url": "",
    "completion_code": "",
    "pause_ms": 500,
}
DEMO_CONSENT = (
    "<h1>Try the experiment</h1><p>In a real study, the consent form stands here. "
    "This copy sends nothing anywhere, and forgets your answers when you leave.</p>"
)


def installed() -> bool:
    return all(script.is_file() for script in SCRIPTS.values())


def assemble(folder: Path, config: dict, consent: str) -> None:
    """The researcher's experiment. `config` is as in config.toml, and `consent` is HTML."""
    _write(folder, _checked(config, consent) | {"demo": False}, consent)


def assemble_demo(folder: Path) -> None:
    """The book's copy. It reads no configuration, and tells the browser to block any sending."""
    outfits = zip(stimuli.BODIES, cycle([["hat"], ["hat", "scarf"], ["hat", "nonce"]]))
    cast = stimuli.row({theme: stimuli.figure(has, theme) for theme, has in outfits})
    _write(folder, DEFAULTS | {"demo": True}, f'{DEMO_CONSENT}<p class="cast">{cast}</p>')


def _checked(config: dict, consent: str) -> dict:
    for key, value in config.items():
        if key not in DEFAULTS:
            raise ValueError(f"unknown setting {key!r}; choose from {list(DEFAULTS)}")
        if type(value) is not type(DEFAULTS[key]):
            kind = "a whole number" if key == "pause_ms" else "text in quotes"
            raise ValueError(f"{key} must be {kind}, not {value!r}")
    config = DEFAULTS | config
    if config["file_type"] not in ("csv", "json"):
        raise ValueError(f"file_type must be 'csv' or 'json', not {config['file_type']!r}")
    if not 0 <= config["pause_ms"] <= 10_000:
        raise ValueError(f"pause_ms must be from 0 to 10000, not {config['pause_ms']}")
    web = r"(https://[\w.-]+|http://(127\.0\.0\.1|localhost))(:\d+)?([/?]\S*)?"
    used = {"datapipe_url": config["datapipe_id"], "completion_url": config["completion_url"]}
    for key in filter(used.get, used):
        if not re.fullmatch(web, config[key]):
            raise ValueError(f"{key} must be an https address, not {config[key]!r}")
    if config["datapipe_id"]:
        if gap := re.search(r"\[FILL IN[^\]]*\]?", consent):
            raise ValueError(f"the consent page still has a gap: {gap[0]}")
        if not config["contact"]:
            raise ValueError("contact is empty: a participant whose save fails needs an address")
    return config


def _write(folder: Path, config: dict, consent: str) -> None:
    trials = datasets.conditions(config["design"]).reset_index().to_dict("records")
    for trial in trials:
        for referent in datasets.REFERENTS:
            stimuli.figure(trial[referent])  # refuses what cannot be drawn
    if not installed():
        raise ValueError("jsPsych is not installed: install Node.js with npm, and run make again")
    study = config | {
        "trials": trials,
        "view": f"0 0 {stimuli.WIDTH} {stimuli.HEIGHT}",
        "pen": stimuli.PEN,
        "bodies": stimuli.BODIES,
        "clothes": stimuli.CLOTHES,
        "shapes": [stimuli.feature("nonce", seed) for seed in range(SHAPES)],
    }
    url = urlsplit(config["datapipe_url"])
    destination = f"{url.scheme}://{url.netloc}" if config["datapipe_id"] else "'none'"
    page = Template((HERE / "index.html").read_text("utf-8"))

    folder.mkdir(parents=True, exist_ok=True)
    html = page.substitute(consent=consent, destination=destination)
    (folder / "index.html").write_text(html, "utf-8")
    (folder / "study.js").write_text(f"const STUDY = {json.dumps(study)};\n", "utf-8")
    for name in ["experiment.js", "experiment.css"]:
        shutil.copy(HERE / name, folder)
    for name, script in SCRIPTS.items():
        # The last line points a browser's debugger at a map on another host.
        code = re.sub(r"(?m)^//# sourceMappingURL=.*", "", script.read_text("utf-8"))
        (folder / name).write_text(code, "utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        settings = tomllib.loads((HERE / "config.toml").read_text("utf-8-sig"))
        assemble(Path(sys.argv[1]), settings, (HERE / "consent.html").read_text("utf-8-sig"))
    except ValueError as error:
        sys.exit(f"Cannot assemble the experiment from config.toml and consent.html: {error}")
    saving = "go to DataPipe" if settings.get("datapipe_id") else "are downloaded: no datapipe_id"
    print(f"The experiment is in {sys.argv[1]}. Answers {saving}.")
