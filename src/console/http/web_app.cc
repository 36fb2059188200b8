#include "console/http/web_app.h"

#include "base/formatted.h"
#include "console/catalogue/vault.h"

// The assembler takes a file in at once, where #embed would have the linter visit every byte.
#define EMBED_WEB_FILE(name, file)                                                                           \
  asm(".pushsection .rodata\n" #name ": .incbin \"" FLATBED_WEB_FOLDER "/" file "\"\n.byte 0\n.popsection"); \
  extern "C" __attribute__((visibility("hidden"))) const char name[]  // NOLINT(bugprone-macro-parentheses)

EMBED_WEB_FILE(flatbed_web_page, "index.html");
EMBED_WEB_FILE(flatbed_web_script, "app.js");
EMBED_WEB_FILE(flatbed_web_style, "app.css");
EMBED_WEB_FILE(flatbed_web_icon, "icon.svg");

namespace flatbed::console {
namespace {

struct WebFile {
  std::string_view path;
  std::string_view type;
  std::string_view bytes;
  std::string tag = '"' + HashOfToken(bytes) + '"';
};

Response PageOfApp() {
  constexpr std::string_view kMark = "__NONCE__";
  const std::string nonce = RandomText(16);
  Response page{.type = "text/html; charset=utf-8", .body = flatbed_web_page};
  for (size_t at = page.body.find(kMark); at != std::string::npos; at = page.body.find(kMark, at))
    page.body.replace(at, kMark.size(), nonce);
  page.headers["Content-Security-Policy"] = Formatted(
      "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; img-src 'self' data:; "
      "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
      nonce);
  return page;
}

}  // namespace

Response WebAppAt(const Request& request) {
  static const std::array<WebFile, 3> kFiles = {
      {{"/app.js", "text/javascript; charset=utf-8", flatbed_web_script},
       {"/app.css", "text/css; charset=utf-8", flatbed_web_style},
       {"/icon.svg", "image/svg+xml", flatbed_web_icon}}};
  const auto* const file = std::ranges::find(kFiles, request.path, &WebFile::path);
  if (file == kFiles.end()) return PageOfApp();
  const bool is_known = request.Header("if-none-match") == file->tag;
  return {.status = is_known ? 304 : 200,
          .type = std::string(file->type),
          .body = std::string(is_known ? "" : file->bytes),
          .headers = {{"ETag", file->tag}, {"Cache-Control", "no-cache"}}};
}

}  // namespace flatbed::console
