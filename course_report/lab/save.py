"""A Jupyter server extension that saves notebooks so that they read well without their kernel."""

from typing import Any

from ..protocol import KEY

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
PROSE_MAGICS = (["%%say"], ["%%answer"])


def prepare_for_reading(model: dict[str, Any], **_: Any) -> None:
    """Keep a slider's still and drop its widget, which dies with the kernel. Collapse prose that has run."""
    if model.get("type") != "notebook" or not model.get("content"):
        return
    for cell in model["content"].get("cells", []):
        outputs = cell.get("outputs", [])
        for output in outputs:
            if output.get("metadata", {}).get(KEY, {}).get("still"):
                output["data"].pop(WIDGET_VIEW, None)
        has_run = outputs and all(output["output_type"] == "display_data" for output in outputs)
        if has_run and "".join(cell["source"]).split()[:1] in PROSE_MAGICS:
            cell["metadata"].setdefault("jupyter", {})["source_hidden"] = True


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(prepare_for_reading)
