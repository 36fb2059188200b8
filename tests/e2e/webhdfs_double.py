"""A strict double of WebHDFS: a name node and a data node that keep the HDFS path /a/b in folder/a/b.

As in HDFS, a file is visible from the start of its upload, and a cut upload leaves what had arrived.
Permissions are stored as the files' modes, and not enforced. Parameter names ignore case.
"""

import base64
import contextlib
import errno
import itertools
import os
import re
import shutil
import threading
from pathlib import Path
from urllib.parse import quote, urlencode

import gssapi
from http_double import Reply, milliseconds, read_range, serving

PREFIX = "/webhdfs/v1"
EXCEPTIONS = {
    "IllegalArgumentException": (400, "java.lang"),
    "InvalidPathException": (400, "org.apache.hadoop.fs"),
    "AlreadyBeingCreatedException": (403, "org.apache.hadoop.hdfs.protocol"),
    "FileAlreadyExistsException": (403, "org.apache.hadoop.fs"),
    "IOException": (403, "java.io"),
    "ParentNotDirectoryException": (403, "org.apache.hadoop.fs"),
    "PathIsNotEmptyDirectoryException": (403, "org.apache.hadoop.fs"),
    "SecurityException": (403, "java.lang"),
    "StandbyException": (403, "org.apache.hadoop.ipc"),
    "FileNotFoundException": (404, "java.io"),
}
EXCEPTION_OF_ERRNO = {
    errno.ENOENT: "FileNotFoundException",
    errno.ENOTDIR: "ParentNotDirectoryException",
    errno.EEXIST: "FileAlreadyExistsException",
}
BOOLEAN = "(?i)true|false"
PARAMETER_PATTERNS = {
    **dict.fromkeys(["overwrite", "recursive", "noredirect", "createparent"], BOOLEAN),
    **dict.fromkeys(["offset", "length"], "[0-9]+"),
    **dict.fromkeys(["blocksize", "buffersize", "replication"], "[1-9][0-9]*"),
    "permission": "0*1?[0-7]{1,3}",
    "renameoptions": "(?i)NONE|OVERWRITE",
    "destination": "(?s)/.*",
    "user.name": r"[A-Za-z_][A-Za-z0-9._-]*\$?",
}


def remote(exception, message):
    status, package = EXCEPTIONS[exception]
    details = {"exception": exception, "javaClassName": f"{package}.{exception}", "message": message}
    return Reply(status, {"RemoteException": details})


def boolean(value):
    return Reply(body={"boolean": value})


class Call:
    """A request whose path and parameters are valid."""

    def __init__(self, request, folder):
        if not f"{request.route}/".startswith(f"{PREFIX}/"):
            raise Reply(404, b"<html><body>Not found</body></html>", {"Content-Type": "text/html"})
        self.request, self.folder = request, folder
        self.parameters = {name.lower(): value for name, value in request.query.items() if value}
        for name, value in self.parameters.items():
            if not re.fullmatch(PARAMETER_PATTERNS.get(name, "(?s).*"), value):
                raise remote(
                    "IllegalArgumentException", f'Invalid value for webhdfs parameter "{name}": {value}'
                )
        self.path = request.route.removeprefix(PREFIX) or "/"
        self.file = self.locate(self.path)
        self.op = self.parameters.get("op", "").upper()

    def locate(self, path):
        names = path.removesuffix("/").split("/")[1:]
        if any(name in ("", ".", "..") or ":" in name or "\0" in name for name in names):
            raise remote("InvalidPathException", f"Invalid path name {path}")
        return self.folder.joinpath(*names)

    def flag(self, name, default="false"):
        return self.parameters.get(name, default).lower() == "true"

    def mode(self, default):
        return int(self.parameters.get("permission", default), 8)

    def existing(self):
        if not self.file.exists():
            raise remote("FileNotFoundException", f"File does not exist: {self.path}")
        return self.file

    def regular_file(self):
        if self.existing().is_dir():
            raise remote("FileNotFoundException", f"Path is not a file: {self.path}")
        return self.file

    def run(self, operations):
        if not (operation := operations.get((self.request.command, self.op))):
            message = f'Invalid value for webhdfs parameter "op": no {self.request.command} {self.op}'
            raise remote("IllegalArgumentException", message)
        try:
            return operation(self)
        except ConnectionError:
            raise
        except OSError as error:
            exception = EXCEPTION_OF_ERRNO.get(error.errno, "IOException")
            raise remote(exception, f"{self.path}: {error.strerror}") from error


class WebHdfs:
    """Tests may set `page_size` (dfs.ls.limit), `token` (None turns security off) and `is_standby`.

    With `keytab` the name node also takes Kerberos tickets, and notes whose in `principals`.
    """

    def __init__(self, folder):
        self.folder, self.port, self.data_port, self.requests = folder, 0, 0, []
        self.page_size, self.token, self.is_standby = 1000, None, False
        self.keytab, self.principals = None, set()
        self.lock, self.leased_inodes = threading.Lock(), set()
        # The disk reuses inode numbers, whereas HDFS never reuses a fileId.
        self.id_of_inode, self.new_ids = {}, itertools.count(16385)

    def name_node(self, request):
        call = Call(request, self.folder)
        if self.token is None or "delegation" in call.parameters:
            return self.operate(call)
        proof = self.accept_ticket(request)
        call.parameters["delegation"] = self.token  # for the data node, which knows no Kerberos
        try:
            reply = self.operate(call)
        except Reply as refusal:
            reply = refusal
        reply.headers["WWW-Authenticate"] = f"Negotiate {base64.b64encode(proof).decode()}"
        return reply

    def accept_ticket(self, request):
        """SPNEGO. Returns the token by which the server proves itself in turn."""
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if self.keytab is None or scheme != "Negotiate":
            challenge = {"WWW-Authenticate": "Negotiate", "Content-Type": "text/html"}
            raise Reply(401, b"<html><body>Authentication required</body></html>", challenge)
        store = {"keytab": str(self.keytab), "rcache": f"file2:{self.keytab}.replays"}
        context = gssapi.SecurityContext(creds=gssapi.Credentials(usage="accept", store=store))
        try:
            proof = context.step(base64.b64decode(token))
            self.principals.add(str(context.initiator_name))
        except gssapi.exceptions.GSSError as error:
            page = f"<html><body>GSSException: {error}</body></html>"
            raise Reply(403, page.encode(), {"Content-Type": "text/html"}) from error
        return proof

    def operate(self, call):
        self.admit(call)
        operations = {
            ("GET", "GETFILESTATUS"): lambda call: Reply(body={"FileStatus": self.status(call.existing())}),
            ("GET", "LISTSTATUS"): lambda call: Reply(body=self.statuses(call, self.names(call))),
            ("GET", "LISTSTATUS_BATCH"): self.list_batch,
            ("GET", "OPEN"): self.redirect_reader,
            ("PUT", "CREATE"): self.redirect,
            ("POST", "APPEND"): self.redirect_appender,
            ("PUT", "MKDIRS"): self.mkdirs,
            ("PUT", "RENAME"): self.rename,
            ("PUT", "SETPERMISSION"): self.set_permission,
            ("DELETE", "DELETE"): self.delete,
        }
        with self.lock:
            return call.run(operations)

    def data_node(self, request):
        try:
            call = Call(request, self.folder)
            if "namenoderpcaddress" not in call.parameters:
                raise remote("IllegalArgumentException", "namenoderpcaddress is missing")
            self.admit(call)
            operations = {
                ("GET", "OPEN"): self.read,
                ("PUT", "CREATE"): self.write,
                ("POST", "APPEND"): self.write,
            }
            reply = call.run(operations)
        except Reply as refusal:
            reply = refusal
        reply.headers["Connection"] = "close"  # a data node serves one request to a connection
        return reply

    def admit(self, call):
        if self.is_standby:
            category = "READ" if call.request.command == "GET" else "WRITE"
            raise remote(
                "StandbyException", f"Operation category {category} is not supported in state standby"
            )
        if self.token is not None and call.parameters.get("delegation") != self.token:
            cause = (
                "org.apache.hadoop.security.token.SecretManager$InvalidToken: token can't be found in cache"
            )
            raise remote("SecurityException", f"Failed to obtain user group information: {cause}")

    def status(self, file, suffix=""):
        stat, is_file = file.stat(), file.is_file()
        return {
            "accessTime": milliseconds(stat) if is_file else 0,
            "blockSize": 128 << 20 if is_file else 0,
            "childrenNum": 0 if is_file else len(os.listdir(file)),
            "fileId": self.id_of_inode.setdefault(stat.st_ino, next(self.new_ids)),
            "group": "supergroup",
            "length": stat.st_size if is_file else 0,
            "modificationTime": milliseconds(stat),
            "owner": "hdfs",
            "pathSuffix": suffix,
            "permission": f"{stat.st_mode & 0o1777:o}",
            "replication": 3 if is_file else 0,
            "storagePolicy": 0,
            "type": "FILE" if is_file else "DIRECTORY",
        }

    def names(self, call):
        """A file lists as itself, with no name."""
        return sorted(os.listdir(call.file)) if call.existing().is_dir() else [""]

    def statuses(self, call, names):
        return {"FileStatuses": {"FileStatus": [self.status(call.file / name, name) for name in names]}}

    def list_batch(self, call):
        after = call.parameters.get("startafter", "")
        names = [name for name in self.names(call) if name > after or not name]
        page = names[: self.page_size]
        listing = {"partialListing": self.statuses(call, page), "remainingEntries": len(names) - len(page)}
        return Reply(body={"DirectoryListing": listing})

    def redirect(self, call):
        query = {name: value for name, value in call.parameters.items() if name != "noredirect"}
        query["namenoderpcaddress"] = f"127.0.0.1:{self.port}"
        location = f"http://127.0.0.1:{self.data_port}{PREFIX}{quote(call.path)}?{urlencode(query)}"
        if call.flag("noredirect"):
            return Reply(body={"Location": location})
        return Reply(307, headers={"Location": location, "Content-Type": "application/octet-stream"})

    def redirect_reader(self, call):
        offset, size = int(call.parameters.get("offset", 0)), self.status(call.existing())["length"]
        if offset >= size > 0:
            raise remote(
                "IOException", f"Offset={offset} out of the range [0, {size}); OPEN, path={call.path}"
            )
        return self.redirect(call)

    def redirect_appender(self, call):
        call.existing()
        return self.redirect(call)

    def mkdirs(self, call):
        if not call.file.is_dir():
            call.file.mkdir(parents=True)
            call.file.chmod(call.mode("755"))
        return boolean(True)

    def set_permission(self, call):
        call.existing().chmod(call.mode("755"))
        return Reply()

    def rename(self, call):
        if not (destination := call.parameters.get("destination")):
            raise remote("IllegalArgumentException", 'The parameter "destination" is missing')
        source, target = call.file, call.locate(destination)
        if option := call.parameters.get("renameoptions"):
            return self.rename_or_refuse(call, target, destination, option.upper() == "OVERWRITE")
        if target.is_dir():
            target /= source.name
        if source == target:
            return boolean(source.exists())
        is_free = not target.exists() and target.parent.is_dir() and not target.is_relative_to(source)
        if is_possible := source.exists() and is_free:
            source.rename(target)
        return boolean(is_possible)

    def rename_or_refuse(self, call, target, destination, overwrite):
        source = call.existing()
        if source == target:
            raise remote("FileAlreadyExistsException", f"{call.path} is both source and destination")
        if target.is_relative_to(source) or target == self.folder:
            raise remote("IOException", f"{call.path} cannot be renamed to {destination}")
        if target.exists() and target.is_dir() != source.is_dir():
            raise remote("IOException", f"Only one of {call.path} and {destination} is a directory")
        if target.exists() and not overwrite:
            raise remote("FileAlreadyExistsException", f"rename destination {destination} already exists")
        source.replace(target)
        return Reply()

    def delete(self, call):
        if call.file.is_dir() and os.listdir(call.file) and not call.flag("recursive"):
            raise remote("PathIsNotEmptyDirectoryException", f"{call.path}: Directory is not empty")
        if not call.file.exists() or call.file == self.folder:
            return boolean(False)
        (shutil.rmtree if call.file.is_dir() else os.unlink)(call.file)
        return boolean(True)

    def read(self, call):
        offset, length = int(call.parameters.get("offset", 0)), int(call.parameters.get("length", 1 << 62))
        with self.lock:
            if offset > (size := call.regular_file().stat().st_size):
                raise remote("IOException", "Cannot seek after EOF")
            data = read_range(call.file, offset, min(length, size - offset))
        return Reply(200, data, {"Content-Type": "application/octet-stream"})

    def write(self, call):
        call.request.handle_expect_100()  # a data node says 100 Continue even when it was not asked to
        with self.lock:
            output = self.create(call) if call.op == "CREATE" else self.append(call)
            inode = os.fstat(output.fileno()).st_ino
            self.leased_inodes.add(inode)
        with output:
            try:
                for piece in call.request.pieces:
                    output.write(piece)
            finally:
                self.leased_inodes.remove(inode)
            if os.fstat(output.fileno()).st_nlink == 0:
                raise remote("FileNotFoundException", f"File does not exist: {call.path}")
        if call.op == "APPEND":
            return Reply()
        return Reply(201, headers={"Location": f"hdfs://127.0.0.1:{self.port}{quote(call.path)}"})

    def create(self, call):
        if call.file.is_file() and call.flag("overwrite"):
            call.file.unlink()
        if call.file.exists():
            self.check_lease(call)
            raise remote("FileAlreadyExistsException", f"{call.path} already exists")
        if call.flag("createparent", "true") and not call.file.parent.exists():
            call.file.parent.mkdir(parents=True)
        output = call.file.open("xb", buffering=0)
        call.file.chmod(call.mode("644"))
        self.id_of_inode[call.file.stat().st_ino] = next(self.new_ids)
        return output

    def append(self, call):
        self.check_lease(call)
        return call.regular_file().open("ab", buffering=0)

    def check_lease(self, call):
        if call.existing().stat().st_ino in self.leased_inodes:
            raise remote("AlreadyBeingCreatedException", f"Another client holds the lease of {call.path}")


@contextlib.contextmanager
def webhdfs(folder: Path):
    folder.mkdir(parents=True, exist_ok=True)
    double = WebHdfs(folder.resolve())
    with (
        serving(double.data_node, double.requests) as double.data_port,
        serving(double.name_node, double.requests) as double.port,
    ):
        yield double
