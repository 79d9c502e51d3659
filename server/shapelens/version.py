"""The installed version."""


def version() -> str:
    from importlib import metadata

    try:
        return metadata.version("shapelens")
    except metadata.PackageNotFoundError:
        return "unknown"
