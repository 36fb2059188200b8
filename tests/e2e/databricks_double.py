"""A strict double of a Databricks workspace's DBFS API and Files API, which keeps /a/b in folder/a/b.

The Files API serves /Volumes/<catalog>/<schema>/<volume>, where that folder exists; DBFS serves the rest.
An upload appears whole: when its body has arrived (Files API), or when its handle is closed (DBFS).
"""

import base64
import contextlib
import email.utils
import itertools
import json
import os
import re
import shutil
import tempfile
import threading
from pathlib import Path

from http_double import Reply, milliseconds, read_range, serving

MOST_BLOCK_BYTES = 1 << 20  # before base64
MOST_UPLOAD_BYTES = 5 << 30
MOST_PAGE_ENTRIES = 1000
STATUS_OF_CODE = {
    "PERMISSION_DENIED": 403,
    "ENDPOINT_NOT_FOUND": 404,
    "NOT_FOUND": 404,
    "RESOURCE_DOES_NOT_EXIST": 404,
    "ALREADY_EXISTS": 409,
}


def error(code, message, status=None):
    return Reply(status or STATUS_OF_CODE.get(code, 400), {"error_code": code, "message": message})


def invalid(message):
    return error("INVALID_PARAMETER_VALUE", message)


def flag(fields, name, default=False):
    value = fields.get(name, default)
    if value not in (True, False, "true", "false"):
        raise invalid(f"{name} must be true or false")
    return value in (True, "true")


def count(fields, name, default=None):
    if not re.fullmatch("[0-9]{1,18}", text := str(fields.get(name, default))):
        raise invalid(f"{name} must be a whole number that is not negative")
    return int(text)


def block(text):
    try:
        data = base64.b64decode(text, validate=True)
    except (TypeError, ValueError):
        raise error("MALFORMED_REQUEST", "The data is missing or is not base64") from None
    if len(data) > MOST_BLOCK_BYTES:
        raise error("MAX_BLOCK_SIZE_EXCEEDED", f"{len(data)} bytes exceed the limit of {MOST_BLOCK_BYTES}")
    return data


def path_names(path):
    if not isinstance(path, str) or not path.startswith("/"):
        raise invalid(f"Path must be absolute: {path}")
    names = path.removesuffix("/").split("/")[1:]
    if any(name in ("", ".", "..") or "\0" in name or len(name.encode()) > 255 for name in names):
        raise invalid(f"Invalid path: {path}")
    return names


class Store:
    """The files of both APIs. Uploads gather in `staging`, out of sight."""

    def __init__(self, folder, staging):
        self.folder, self.staging = folder, staging
        self.lock, self.numbers = (
            threading.Lock(),
            itertools.count(1 << 53 | 1),
        )  # handles too big for a float

    def path(self, file):
        return "/" + "/".join(file.relative_to(self.folder).parts)

    def stage(self):
        staged = self.staging / str(next(self.numbers))
        staged.touch()
        return staged

    def make_directory(self, directory, code):
        try:
            directory.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise error(code, f"A file is in the way of {self.path(directory)}") from None

    def make_room(self, file, overwrite, code):
        if file.is_dir() or (file.exists() and not overwrite):
            raise error(code, f"A file or directory already exists at {self.path(file)}")
        self.make_directory(file.parent, code)


class Dbfs:
    """Each operation takes the fields of the request and gives those of the reply."""

    def __init__(self, store):
        self.store, self.target_of_staged = store, {}

    def answer(self, request, name):
        operation = {
            ("GET", "get-status"): lambda fields: self.status(self.existing(fields)),
            ("GET", "list"): self.list,
            ("GET", "read"): self.read,
            ("POST", "create"): self.create,
            ("POST", "add-block"): self.add_block,
            ("POST", "close"): self.close,
            ("POST", "put"): self.put,
            ("POST", "mkdirs"): self.mkdirs,
            ("POST", "move"): self.move,
            ("POST", "delete"): self.delete,
        }.get((request.command, name))
        if not operation:
            return None
        fields = request.query
        if request.command == "POST":
            try:
                fields = {**json.loads(b"".join(request.pieces))}
            except (TypeError, ValueError):
                raise error("MALFORMED_REQUEST", "The body is not a JSON object") from None
        with self.store.lock:
            return Reply(body=operation(fields) or {})

    def locate(self, fields, name="path"):
        path = fields.get(name)
        names = path_names(path.removeprefix("dbfs:") if isinstance(path, str) else path)
        if names[:1] == ["Volumes"]:
            raise error("PERMISSION_DENIED", f"{path} is reserved for volumes")
        return self.store.folder.joinpath(*names)

    def existing(self, fields, name="path"):
        if not (file := self.locate(fields, name)).exists():
            raise error("RESOURCE_DOES_NOT_EXIST", f"No file or directory exists on path {fields[name]}.")
        return file

    def status(self, file):
        stat, is_dir = file.stat(), file.is_dir()
        return {
            "path": self.store.path(file),
            "is_dir": is_dir,
            "file_size": 0 if is_dir else stat.st_size,
            "modification_time": milliseconds(stat),
        }

    def list(self, fields):
        file = self.existing(fields)
        files = [self.status(each) for each in (sorted(file.iterdir()) if file.is_dir() else [file])]
        return {"files": files} if files else {}

    def read(self, fields):
        offset, length = count(fields, "offset", 0), count(fields, "length", MOST_BLOCK_BYTES // 2)
        if length > MOST_BLOCK_BYTES:
            raise error("MAX_READ_SIZE_EXCEEDED", f"{length} bytes exceed the limit of {MOST_BLOCK_BYTES}")
        if (file := self.existing(fields)).is_dir():
            raise invalid(f"{fields['path']} is a directory")
        if offset > file.stat().st_size:
            raise invalid(f"The offset {offset} is past the end of {fields['path']}")
        data = read_range(file, offset, length)
        return {"bytes_read": len(data), "data": base64.b64encode(data).decode()}

    def create(self, fields):
        file = self.locate(fields)
        self.store.make_room(file, flag(fields, "overwrite"), "RESOURCE_ALREADY_EXISTS")
        staged = self.store.stage()
        self.target_of_staged[staged] = file
        return {"handle": int(staged.name)}

    def staged(self, fields):
        if (staged := self.store.staging / str(count(fields, "handle"))) not in self.target_of_staged:
            raise error("RESOURCE_DOES_NOT_EXIST", f"The handle {staged.name} does not exist")
        return staged

    def add_block(self, fields):
        with self.staged(fields).open("ab") as output:
            output.write(block(fields.get("data")))

    def close(self, fields):
        staged = self.staged(fields)
        file = self.target_of_staged.pop(staged)
        # Nothing published says that overwrite=false still holds here, so a client cannot count on it.
        self.store.make_room(file, True, "RESOURCE_ALREADY_EXISTS")
        staged.replace(file)

    def put(self, fields):
        data = block(fields.get("contents", ""))
        handle = self.create(fields)
        self.staged(handle).write_bytes(data)
        self.close(handle)

    def mkdirs(self, fields):
        self.store.make_directory(self.locate(fields), "RESOURCE_ALREADY_EXISTS")

    def move(self, fields):
        source, target = self.existing(fields, "source_path"), self.locate(fields, "destination_path")
        if source in target.parents:
            raise invalid(f"{fields['source_path']} cannot be moved into itself")
        self.store.make_room(target, False, "RESOURCE_ALREADY_EXISTS")
        source.rename(target)

    def delete(self, fields):
        if (file := self.locate(fields)) == self.store.folder:
            raise invalid("The root cannot be deleted")
        if file.is_file():
            file.unlink()
        elif file.is_dir():
            if os.listdir(file) and not flag(fields, "recursive"):
                raise error("IO_ERROR", f"The directory {fields['path']} is not empty")
            shutil.rmtree(file)


class Databricks:
    """The Files API, and the way in to DBFS. Tests may set `page_size`."""

    def __init__(self, store, token):
        self.store, self.token, self.dbfs = store, token, Dbfs(store)
        self.port, self.page_size, self.requests = 0, MOST_PAGE_ENTRIES, []

    def answer(self, request):
        # These two refusals have a number for a code.
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme != "Bearer":
            raise error(401, "No credential was sent, or its type is not supported", 401)
        if token != self.token:
            raise error(403, "Invalid access token.", 403)
        reply = None
        if match := re.fullmatch("/api/2.0/dbfs/(.*)", request.route):
            reply = self.dbfs.answer(request, match[1])
        elif match := re.fullmatch("(?s)/api/2.0/fs/(files|directories)(/.*)", request.route):
            reply = self.answer_files(request, *match.groups())
        return reply or error("ENDPOINT_NOT_FOUND", f"No API found for '{request.command} {request.route}'")

    def answer_files(self, request, kind, path):
        names = path_names(path)
        if len(names) < 4 or names[0] != "Volumes" or (kind == "files" and path.endswith("/")):
            raise invalid(f"Invalid path: {path}")
        if not self.store.folder.joinpath(*names[:4]).is_dir():
            raise error("NOT_FOUND", f"Volume '{'.'.join(names[1:4])}' does not exist.")
        file = self.store.folder.joinpath(*names)
        if (request.command, kind) == ("PUT", "files"):
            return self.upload(request, file)
        operation = {
            ("GET", "files"): self.download,
            ("HEAD", "files"): self.download,
            ("DELETE", "files"): self.delete_file,
            ("PUT", "directories"): self.make_directory,
            ("GET", "directories"): self.list,
            ("HEAD", "directories"): lambda *_: Reply(),
            ("DELETE", "directories"): self.delete_directory,
        }.get((request.command, kind))
        if not operation:
            return None
        with self.store.lock:
            if request.command != "PUT" and not (file.is_file() if kind == "files" else file.is_dir()):
                raise error("NOT_FOUND", f"{path} is not found.")
            return operation(request, file)

    def upload(self, request, file):
        overwrite, staged = flag(request.query, "overwrite", True), self.store.stage()
        try:
            with staged.open("wb") as output:
                output.writelines(request.pieces)
            if staged.stat().st_size > MOST_UPLOAD_BYTES:
                raise error("BAD_REQUEST", f"An upload has at most {MOST_UPLOAD_BYTES} bytes")
            with self.store.lock:
                self.store.make_room(file, overwrite, "ALREADY_EXISTS")
                staged.replace(file)
        finally:
            staged.unlink(missing_ok=True)
        return Reply(204)

    def download(self, request, file):
        stat = file.stat()
        size, modified = stat.st_size, int(stat.st_mtime)
        since = email.utils.parsedate_tz(request.headers.get("If-Unmodified-Since"))
        if since and modified > email.utils.mktime_tz(since):
            raise error("FAILED_PRECONDITION", "The file has been modified", 412)
        headers = {
            "Accept-Ranges": "bytes",
            "Content-Type": "application/octet-stream",
            "Last-Modified": email.utils.formatdate(modified, usegmt=True),
        }
        if request.command == "HEAD":
            return Reply(headers=headers | {"Content-Length": size})
        if "Range" not in request.headers:
            return Reply(200, file.read_bytes(), headers)
        if not (match := re.fullmatch(r"bytes=(?:(\d+)-(\d*)|-(\d+))", request.headers["Range"])):
            raise invalid("Range must be a single range of bytes")
        first = int(match[1]) if match[1] else max(size - int(match[3]), 0)
        last = min(int(match[2] or size), size - 1)
        if first > last:
            raise error("OUT_OF_RANGE", f"The range is not within the file's {size} bytes", 416)
        headers["Content-Range"] = f"bytes {first}-{last}/{size}"
        return Reply(206, read_range(file, first, last - first + 1), headers)

    def delete_file(self, _, file):
        file.unlink()
        return Reply(204)

    def make_directory(self, _, directory):
        self.store.make_directory(directory, "ALREADY_EXISTS")
        return Reply(204)

    def delete_directory(self, _, directory):
        if os.listdir(directory) or len(directory.relative_to(self.store.folder).parts) == 4:
            raise error("BAD_REQUEST", f"{self.store.path(directory)} is not empty, or is a volume")
        directory.rmdir()
        return Reply(204)

    def list(self, request, directory):
        size = min(
            count(request.query, "page_size", 0) or MOST_PAGE_ENTRIES, MOST_PAGE_ENTRIES, self.page_size
        )
        # A token has characters that a client must percent-encode.
        if not (token := re.fullmatch(r"(?:\+/((?:[0-9a-f]{2})+)=)?", request.query.get("page_token", ""))):
            raise invalid("Invalid page_token")
        after = bytes.fromhex(token[1] or "")
        names = sorted(name for name in os.listdir(directory) if name.encode() > after)
        page = {"contents": [self.entry(directory / name) for name in names[:size]]} if names else {}
        if len(names) > size:
            page["next_page_token"] = f"+/{names[size - 1].encode().hex()}="
        return Reply(body=page)

    def entry(self, file):
        path, stat = self.store.path(file), file.stat()
        if file.is_dir():
            return {"path": f"{path}/", "name": file.name, "is_directory": True}
        sizes = {"file_size": stat.st_size, "last_modified": milliseconds(stat)}
        return {"path": path, "name": file.name, "is_directory": False} | sizes


@contextlib.contextmanager
def databricks(folder: Path, token: str):
    folder.mkdir(parents=True, exist_ok=True)
    folder = folder.resolve()
    # A rename is atomic only within one file system.
    is_beside_temporaries = os.stat(tempfile.gettempdir()).st_dev == folder.stat().st_dev
    with tempfile.TemporaryDirectory(dir=None if is_beside_temporaries else folder.parent) as staging:
        double = Databricks(Store(folder, Path(staging)), token)
        with serving(double.answer, double.requests) as double.port:
            yield double
