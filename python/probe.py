"""Prints what this Python lacks for exporting, or nothing. It is quick, as it imports none."""

from importlib import metadata, util

OLDEST_EXECUTORCH = (1, 5)


def shortcoming() -> str:
    try:
        version = metadata.version("executorch")
    except metadata.PackageNotFoundError:
        return "has no executorch package"
    if tuple(int(part) for part in version.split(".")[:2]) < OLDEST_EXECUTORCH:
        return f"has executorch {version}; 1.5 or later is needed"
    packages = {"torch": "torch", "torchao": "torchao", "tosa_serializer": "tosa-tools"}
    missing = [package for module, package in packages.items() if util.find_spec(module) is None]
    return f"has executorch, but lacks {' and '.join(missing)}" if missing else ""


if __name__ == "__main__":
    print(shortcoming())
