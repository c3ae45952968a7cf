"""Remake course-record.json: run the notebook on the course's own files, and keep parts 1 to 4's results.

The same results on the rebuilt set are kept too. The notebook prints a recorded answer only while it still
gets those, so the record does not outlive an edit that changes what a rule computes.
"""

import argparse
import hashlib
import json
from pathlib import Path

import papermill

from course_report.protocol import results_of

HERE = Path(__file__).resolve().parent
SHA256 = {
    "pa3train.txt": "7eab0947b9f31d72644e0fbd468919fce3b08e43064ea6f2dad44b76c9986ce6",
    "pa3test.txt": "bb5dc4a4d2be2d78126a18b7276ad68172565a5264b07b32eb6a857badff937f",
    "pa3dictionary.txt": "146033fa68d5d3aa9914ca8dbac09ceb126477c6d41f63350b84d21f548937a6",
}
ABOUT = (
    "Under 'results': q1-newsgroups.ipynb, parts 1 to 4, on CSE 151's own files cut to labels 1 and 2 "
    "(as in the public repository CamelJoelZ/CSE151). Under 'rebuilt_set': what the same code gave on the "
    "rebuilt set, by which the notebook tells whether the code has changed. "
    "The files cannot be redistributed: FOLDER is your copy of them."
)
COMMAND = "python notebooks/cse151-pa3/make_record.py FOLDER"
KEPT = [
    "checksum",
    "learning_rate",
    "posts",
    "empty_posts",
    "perceptron_error",
    "logistic_error",
    "descent",
    "perceptron_extremes",
    "logistic_extremes",
]


def notebook_results(folder: str | None) -> dict:
    notebook, parameters = HERE / "q1-newsgroups.ipynb", {"newsgroups_path": folder}
    results = results_of(papermill.execute_notebook(notebook, None, parameters, cwd=HERE, progress_bar=False))
    return {key: results[key] for key in KEPT}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the course's three files")
    parser.add_argument("-o", "--output", type=Path, default=HERE / "course-record.json")
    arguments = parser.parse_args()
    if missing := [name for name in SHA256 if not (arguments.folder / name).is_file()]:
        parser.error(f"{arguments.folder} lacks {', '.join(missing)}")
    checksums = {name: hashlib.sha256((arguments.folder / name).read_bytes()).hexdigest() for name in SHA256}
    # The notebook presents the record as the course's, so other files must never replace it.
    if checksums != SHA256:
        parser.error("these are not the course's two-class files: their checksums differ from the record's")
    record = {
        "about": ABOUT,
        "command": COMMAND,
        "sha256": checksums,
        "results": notebook_results(str(arguments.folder.resolve())),
        "rebuilt_set": notebook_results(None),
    }
    arguments.output.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
