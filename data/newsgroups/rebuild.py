"""Rebuild the word counts in this folder: python rebuild.py FOLDER_WITH_THE_TWO_TAB_FILES."""

import gzip
import hashlib
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

GROUPS = [
    "comp.windows.x",
    "rec.sport.baseball",
    "sci.med",
    "misc.forsale",
    "talk.politics.mideast",
    "talk.religion.misc",
]
POSTS = {"train": 3000, "test": 1000}
WORDS = 819


def draw_posts(corpus: Path, split: str) -> pd.DataFrame:
    """A seeded sample, in random order, of the six groups' posts in one split of the corpus."""
    posts = pd.read_csv(corpus / f"20newsgroups-{split}.tab", sep="\t", keep_default_na=False)
    posts = posts[posts.Category.isin(GROUPS)]
    return posts.iloc[np.random.RandomState(0).permutation(len(posts))[: POSTS[split]]]


def choose_words(texts: pd.Series) -> list[str]:
    """The words of two or more letters that the most posts use; the alphabet breaks ties."""
    posts_using = Counter(word for text in texts for word in set(text.split()) if len(word) > 1)
    return sorted(posts_using, key=lambda word: (-posts_using[word], word))[:WORDS]


def count_rows(posts: pd.DataFrame, words: list[str]) -> str:
    rows = []
    for group, text in zip(posts.Category, posts.Text, strict=True):
        counts = Counter(text.split())
        rows.append([*(counts[word] for word in words), GROUPS.index(group) + 1])
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def main(corpus: Path, target: Path) -> None:
    posts = {split: draw_posts(corpus, split) for split in POSTS}
    words = choose_words(posts["train"].Text)
    files = {f"pa3{split}.txt": count_rows(posts[split], words).encode() for split in POSTS}
    files["pa3dictionary.txt"] = "".join(word + "\n" for word in words).encode()
    for name, content in files.items():
        (target / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))
    sums = "".join(f"{hashlib.md5(content).hexdigest()}  {name}\n" for name, content in files.items())
    (target / "MD5SUMS").write_text(sums)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(__file__).parent)
