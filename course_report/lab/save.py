"""A Jupyter server extension that saves notebooks so that they read well without their kernel."""

from typing import Any

from ..protocol import KEY, WIDGET_VIEW, is_out_of_date


def prepare_for_reading(model: dict[str, Any], **_: Any) -> None:
    """Keep a slider's still and drop its widget, which dies with the kernel. Collapse prose unless edited."""
    if model.get("type") != "notebook" or not model.get("content"):
        return
    for cell in model["content"].get("cells", []):
        for output in cell.get("outputs", []):
            notes = output.get("metadata", {}).get(KEY, {})
            if notes.get("still"):
                output["data"].pop(WIDGET_VIEW, None)
            if "source" in notes:
                cell["metadata"].setdefault("jupyter", {})["source_hidden"] = not is_out_of_date(cell)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(prepare_for_reading)
