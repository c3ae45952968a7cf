"""Models as .npz files: plain arrays, and a JSON description that can name only this package's estimators."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

import helpers

from .archives import read_npz
from .files import DataError
from .migrations import migrated

FORMAT_VERSION = 3


def estimator_class(name: str) -> Any:
    found = getattr(helpers, name) if name in helpers.__all__ else None
    return found if isinstance(found, type) and issubclass(found, BaseEstimator) else None


def describe(value: Any, arrays: dict[str, Any]) -> Any:
    """`value` as JSON, with its arrays moved into `arrays`."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"objects": describe(value.tolist(), arrays)}
    if isinstance(value, np.ndarray | np.generic):
        arrays[key := f"array{len(arrays)}"] = value
        return {"array": key}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple | range):
        items = [describe(item, arrays) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, np.random.RandomState):
        return {"random_state": describe(value.get_state(), arrays)}
    if type(value) is Pipeline:
        return {"pipeline": describe(value.steps, arrays)}
    if type(value) is estimator_class(type(value).__name__):
        state = {
            name: describe(item, arrays) for name, item in vars(value).items() if not name.startswith("_")
        }
        output = getattr(value, "_sklearn_output_config", {}).get("transform")  # what set_output chose
        return {"estimator": type(value).__name__, "state": state, "output": output}
    raise TypeError(
        f"A {type(value).__name__} cannot be saved: only estimators from helpers, and Pipelines of them."
    )


def rebuild(description: Any, arrays: dict[str, np.ndarray], version: int) -> Any:
    match description:
        case list():
            return [rebuild(item, arrays, version) for item in description]
        case {"array": key}:
            return arrays[key][()]
        case {"objects": items}:
            return np.array(rebuild(items, arrays, version), dtype=object)
        case {"tuple": items}:
            return tuple(rebuild(items, arrays, version))
        case {"random_state": state}:
            random = np.random.RandomState()
            random.set_state(rebuild(state, arrays, version))
            return random
        case {"pipeline": steps}:
            return Pipeline(rebuild(steps, arrays, version))
        case {"estimator": name, "state": dict(state)} if estimator_class(name):
            model = object.__new__(estimator_class(name))
            state = {key: rebuild(item, arrays, version) for key, item in state.items()}
            vars(model).update(migrated(name, state, version))
            if output := description.get("output"):
                model.set_output(transform=output)
            return model
        case dict():
            raise ValueError("it names something other than an estimator from helpers")
    return description


def save_model(model: BaseEstimator, path: str | Path) -> None:
    """Write exactly `path`. An interrupted save leaves any earlier file whole."""
    path = Path(path).expanduser()
    arrays: dict[str, Any] = {}
    description = json.dumps({"format_version": FORMAT_VERSION, "model": describe(model, arrays)})
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".saving-") as folder:
        draft = Path(folder, "model.npz")
        np.savez(draft, description=np.frombuffer(description.encode(), np.uint8), **arrays)
        draft.replace(path)


def load_model(path: str | Path) -> Any:
    path = Path(path).expanduser()
    arrays = read_npz(path)
    try:
        saved = json.loads(arrays["description"].tobytes())
        if saved["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise ValueError(f"it has format version {saved['format_version']}, so it needs a newer release")
        model = rebuild(saved["model"], arrays, saved["format_version"])
        if not isinstance(model, BaseEstimator):
            raise ValueError("it holds no estimator")
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise DataError(path, f"this is not a model that can be loaded ({error})") from None
    return model
