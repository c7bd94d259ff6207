"""Models on the Hugging Face hub. What is in the hub's cache is used without asking the network."""

import re
from contextlib import suppress
from pathlib import Path

from laminer.errors import LaminerError, PathLike

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def is_hub_name(model: PathLike, revision: str | None) -> bool:
    """`org/name` is on the hub unless there is a folder `org`; a revision settles it.

    So a slip in `models/mine` is an error, and never loads a stranger's model of that name.
    """
    if isinstance(model, str) and _HUB_NAME.fullmatch(model):
        return revision is not None or not Path(model).parent.is_dir()
    if revision is not None:
        raise LaminerError(f"Only a model on the hub, org/name, has revisions; {model} has none.")
    return False


def first_present(name: str, files: list[str], revision: str | None) -> int | None:
    """The index of one of these files that the model has, with those in the cache preferred."""
    from huggingface_hub import try_to_load_from_cache

    for index, file in enumerate(files):
        with suppress(ValueError):  # a name that `fetch` will refuse with a better message
            if isinstance(try_to_load_from_cache(name, file, revision=revision), str):
                return index
    for index, file in enumerate(files):
        with suppress(LaminerError):
            fetch(name, file, revision)
            return index
    return None


def fetch(name: str, file: str, revision: str | None) -> Path:
    """The file's place in the cache, in a folder named after its commit."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    wanted = name if revision is None else f"{name} at the revision {revision!r}"
    try:
        cached = try_to_load_from_cache(name, file, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(hf_hub_download(name, file, revision=revision))
    except errors.RevisionNotFoundError:
        problem = "the hub has no such revision. Give a branch, a tag or a commit's full hash"
    except errors.RepositoryNotFoundError:
        problem = (
            "there is no such folder, and the Hugging Face hub has no such model that you may "
            "read. Check the name; for a private or gated model, set HF_TOKEN"
        )
    except errors.LocalEntryNotFoundError:
        problem = (
            "there is no such folder, it is not in the cache, and the Hugging Face hub does not "
            "give it. Check the name, the connection and HF_HUB_OFFLINE"
        )
    except errors.EntryNotFoundError:
        problem = f"it has no {file}. Give a model that was made by `laminer train`"
    except Exception as error:  # the hub's client passes on those of whichever HTTP library it has
        problem = str(error).strip().split("\n")[0].rstrip(".") + ". Check the name, and try again"
    raise LaminerError(f"Cannot load {wanted}: {problem}.")
