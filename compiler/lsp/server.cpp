// All of the protocol's JSON is here, since each file that includes the library is slow to compile.
#include "lsp/server.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>

#include "lsp/completion.hpp"
#include "lsp/coordinates.hpp"
#include "lsp/cpp_messages.hpp"
#include "lsp/hover.hpp"
#include "lsp/rename.hpp"
#include "lsp/transport.hpp"

namespace cncc::lsp {
namespace {

using Json = nlohmann::json;

enum class ErrorCode {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_params = -32602,
  server_not_initialized = -32002,
  request_failed = -32803,
};

// How long a hover over a step waits for its tiling.
constexpr std::chrono::milliseconds hover_patience{150};

// The protocol's nearest SymbolKind and CompletionItemKind for each Symbol::Kind.
struct KindNumbers {
  int symbol;
  int completion;
};
constexpr auto kind_numbers = std::to_array<KindNumbers>({{13, 6},
                                                          {13, 6},
                                                          {14, 21},
                                                          {26, 25},
                                                          {14, 21},
                                                          {18, 5},
                                                          {10, 13},
                                                          {12, 3},
                                                          {7, 10},
                                                          {7, 10},
                                                          {2, 9},
                                                          {13, 6},
                                                          {13, 6},
                                                          {1, 17}});
constexpr int keyword_completion = 14;
static_assert(kind_numbers.size() == static_cast<std::size_t>(Symbol::Kind::file) + 1);

constexpr const char* initialize_result = R"({
  "serverInfo": {"name": "cncc"},
  "capabilities": {
    "textDocumentSync": {"openClose": true, "change": 1, "save": true},
    "hoverProvider": true,
    "definitionProvider": true,
    "referencesProvider": true,
    "renameProvider": true,
    "documentSymbolProvider": true,
    "completionProvider": {"triggerCharacters": ["[", "@"]}
  }
})";

// A version of a file, and the answers about it.
class OpenFile {
 public:
  // `publish` is called on another thread.
  OpenFile(std::string uri, Json version, Document document, const std::function<void(Json)>& publish)
      : uri_(std::move(uri)),
        version_(std::move(version)),
        document_(std::move(document)),
        publish_(publish),
        proof_(document_, [this](const Verdict& verdict) { publish_(diagnostics(verdict, {})); }) {}

  // Once the proofs have passed, adds the C++ compiler's messages about the saved file. An edit abandons that.
  void check_saved_bodies(const BodyChecker& check) {
    body_check_ = {};  // An earlier check must not publish after this one.
    body_check_ = std::jthread([this, &check](const std::stop_token& stop) {
      const Verdict* verdict = nullptr;
      while (verdict == nullptr && !stop.stop_requested()) verdict = proof_.wait(std::chrono::milliseconds(5));
      if (verdict == nullptr || verdict->diagnostics.has_errors()) return;
      const std::string printed = check(document_.source().path(), stop);
      if (!stop.stop_requested()) publish_(diagnostics(*verdict, cpp_messages(document_.sources, printed)));
    });
  }

  [[nodiscard]] const Json& version() const { return version_; }
  [[nodiscard]] const Document& document() const { return document_; }

  [[nodiscard]] Json hover(const Json& params) const {
    const std::optional<SymbolAt> at = symbol_at(document_.symbols, offset(params));
    if (!at) return nullptr;
    const Verdict* verdict = at->symbol->kind == Symbol::Kind::step ? proof_.wait(hover_patience) : nullptr;
    return {{"contents", {{"kind", "markdown"}, {"value", hover_text(document_, *at->symbol, verdict)}}},
            {"range", range(at->range)}};
  }

  [[nodiscard]] Json definition(const Json& params) const {
    const std::optional<SymbolAt> at = symbol_at(document_.symbols, offset(params));
    return at ? location(at->symbol->declared) : Json();
  }

  [[nodiscard]] Json references(const Json& params) const {
    const std::optional<SymbolAt> at = symbol_at(document_.symbols, offset(params));
    if (!at) return nullptr;
    const SourceRange declared = at->symbol->declared;
    std::map<std::pair<int, std::size_t>, SourceRange> ranges;
    for (const Symbol::Mention& mention : at->symbol->mentions) ranges[{0, mention.range.begin}] = mention.range;
    ranges[{declared.file, declared.begin}] = declared;
    if (!params.at("context").at("includeDeclaration")) ranges.erase({declared.file, declared.begin});
    Json locations = Json::array();
    for (const auto& [order, mention] : ranges) locations.push_back(location(mention));
    return locations;
  }

  [[nodiscard]] Json rename(const Json& params) const {
    const std::optional<SymbolAt> at = symbol_at(document_.symbols, offset(params));
    if (!at) throw Refusal("the graph declares no name at the cursor");
    Json edits = Json::array();
    for (const Edit& edit : rename_symbol(document_, *at->symbol, params.at("newName"))) {
      edits.push_back({{"range", range(edit.range)}, {"newText", edit.text}});
    }
    return {{"changes", Json::object({{uri_, edits}})}};
  }

  [[nodiscard]] Json completion(const Json& params) const {
    Json items = Json::array();
    for (const auto& [word, kind, detail] : completions(document_, offset(params))) {
      const int number = kind ? kind_numbers.at(static_cast<int>(*kind)).completion : keyword_completion;
      items.push_back({{"label", word}, {"kind", number}, {"detail", detail}});
    }
    return items;
  }

  [[nodiscard]] Json outline(const Json& /*params*/) const {
    std::multimap<std::size_t, const Symbol*> in_order;
    for (const Symbol& symbol : document_.symbols) {
      const bool is_listed = symbol.kind < Symbol::Kind::variable && symbol.declared.file == 0;
      if (is_listed) in_order.emplace(symbol.extent.begin, &symbol);
    }
    Json entries = Json::array();
    for (const auto& [begin, symbol] : in_order) {
      entries.push_back({{"name", symbol->name},
                         {"detail", symbol->declaration.substr(symbol->declaration.rfind('\n') + 1)},
                         {"kind", kind_numbers.at(static_cast<int>(symbol->kind)).symbol},
                         {"range", range(symbol->extent)},
                         {"selectionRange", range(symbol->declared)}});
    }
    return entries;
  }

 private:
  [[nodiscard]] std::size_t offset(const Json& params) const {
    const Json& position = params.at("position");
    return offset_at(document_.source(), {position.at("line"), position.at("character")});
  }

  [[nodiscard]] Json range(SourceRange bytes) const {
    const auto position = [&](std::size_t at) {
      const Cursor cursor = cursor_at(document_.sources.file(bytes.file), at);
      return Json{{"line", cursor.line}, {"character", cursor.character}};
    };
    return {{"start", position(bytes.begin)}, {"end", position(bytes.end)}};
  }

  [[nodiscard]] Json location(SourceRange bytes) const {
    return {{"uri", bytes.file == 0 ? uri_ : uri_of(document_.sources.file(bytes.file).path())},
            {"range", range(bytes)}};
  }

  [[nodiscard]] Json diagnostics(const Verdict& verdict, const std::vector<CppMessage>& from_cpp) const {
    Json all = Json::array();
    for (const Diagnostic& diagnostic : shown_diagnostics(document_, verdict.diagnostics)) {
      Json notes = Json::array();
      for (const Diagnostic::Note& note : diagnostic.notes) {
        notes.push_back({{"location", location(note.range)}, {"message", note.message}});
      }
      all.push_back({{"range", range(*diagnostic.range)},
                     {"severity", info(diagnostic.code).severity == Severity::error ? 1 : 2},
                     {"code", info(diagnostic.code).name},
                     {"source", "cncc"},
                     {"message", diagnostic.message + (diagnostic.help.empty() ? "" : "\nhelp: " + diagnostic.help)},
                     {"relatedInformation", notes}});
    }
    for (const CppMessage& message : from_cpp) {
      all.push_back({{"range", range(message.range)},
                     {"severity", message.severity == Severity::error ? 1 : 2},
                     {"code", "c++"},
                     {"source", "cncc"},
                     {"message", message.text}});
    }
    return {{"uri", uri_}, {"version", version_}, {"diagnostics", all}};
  }

  std::string uri_;
  Json version_;
  Document document_;
  std::function<void(Json)> publish_;
  Proof proof_;  // These two come last, since their threads read the others.
  std::jthread body_check_;
};

class Server {
 public:
  Server(std::istream& input, std::ostream& output, const std::vector<std::filesystem::path>& search_paths,
         const BodyChecker& check_bodies)
      : transport_(input, output), search_paths_(search_paths), check_bodies_(check_bodies) {}

  int run() {
    while (const std::optional<std::string> text = transport_.receive()) {
      const Json message = Json::parse(*text, nullptr, /*allow_exceptions=*/false);
      if (!message.is_object()) {
        fail(nullptr, ErrorCode::parse_error, "a message must be a JSON object");
      } else if (message.value("method", Json()) == "exit") {
        break;
      } else {
        handle(message);
      }
    }
    return shut_down_ ? 0 : 1;
  }

 private:
  void send(Json message) {
    message["jsonrpc"] = "2.0";
    transport_.send(message.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace));
  }

  void notify(const char* method, Json params) { send({{"method", method}, {"params", std::move(params)}}); }

  void fail(const Json& id, ErrorCode code, const std::string& message) {
    send({{"id", id}, {"error", {{"code", code}, {"message", message}}}});
  }

  void handle(const Json& message) {
    const auto report = [&](ErrorCode code, const std::exception& error) {
      if (message.contains("id")) {
        fail(message["id"], code, error.what());
      } else {
        notify("window/logMessage", {{"type", 1}, {"message", error.what()}});
      }
    };
    try {
      const Json params = message.value("params", Json());
      if (message.contains("id")) {
        answer(message["id"], message.at("method"), params);
      } else {
        take_note(message.at("method"), params);
      }
    } catch (const Json::exception& error) {
      report(ErrorCode::invalid_params, error);
    } catch (const std::exception& error) {
      report(ErrorCode::request_failed, error);
    }
  }

  void answer(const Json& id, const std::string& method, const Json& params) {
    static const std::map<std::string, Json (OpenFile::*)(const Json&) const> questions{
        {"textDocument/hover", &OpenFile::hover},           {"textDocument/definition", &OpenFile::definition},
        {"textDocument/references", &OpenFile::references}, {"textDocument/rename", &OpenFile::rename},
        {"textDocument/completion", &OpenFile::completion}, {"textDocument/documentSymbol", &OpenFile::outline}};
    const auto reply = [&](Json result) { send({{"id", id}, {"result", std::move(result)}}); };
    if (shut_down_) {
      fail(id, ErrorCode::invalid_request, "the server has shut down");
    } else if (method == "initialize" && initialized_) {
      fail(id, ErrorCode::invalid_request, "the server is already initialized");
    } else if (method == "initialize") {
      initialized_ = true;
      reply(Json::parse(initialize_result));
    } else if (!initialized_) {
      fail(id, ErrorCode::server_not_initialized, "the first request must be initialize");
    } else if (method == "shutdown") {
      shut_down_ = true;
      files_.clear();
      reply(nullptr);
    } else if (const auto question = questions.find(method); question != questions.end()) {
      const auto file = files_.find(params.at("textDocument").at("uri").get<std::string>());
      reply(file == files_.end() ? Json() : (file->second.*question->second)(params));
    } else {
      fail(id, ErrorCode::method_not_found, "cncc does not offer " + method);
    }
  }

  void take_note(const std::string& method, const Json& params) {
    if (!initialized_ || shut_down_ || !method.starts_with("textDocument/")) return;
    const Json& file = params.at("textDocument");
    const std::string uri = file.at("uri");
    if (method == "textDocument/didOpen") {
      open(uri, file.at("version"), file.at("text"));
    } else if (method == "textDocument/didChange") {
      const Json& changes = params.at("contentChanges");
      if (!changes.empty()) open(uri, file.at("version"), changes.back().at("text"));
    } else if (method == "textDocument/didSave") {
      reopen_others(uri);
      if (const auto saved = files_.find(uri); saved != files_.end()) saved->second.check_saved_bodies(check_bodies_);
    } else if (method == "textDocument/didClose") {
      files_.erase(uri);
      publish({{"uri", uri}, {"diagnostics", Json::array()}});
    }
  }

  void publish(Json params) { notify("textDocument/publishDiagnostics", std::move(params)); }

  void open(const std::string& uri, const Json& version, std::string text) {
    files_.erase(uri);
    files_.try_emplace(uri, uri, version, Document(path_of(uri), std::move(text), search_paths_),
                       [this](Json params) { publish(std::move(params)); });
  }

  // They may use the file that was saved.
  void reopen_others(const std::string& saved) {
    std::vector<std::string> users;
    for (const auto& [uri, file] : files_) {
      const bool uses = std::ranges::count(file.document().symbols, Symbol::Kind::use, &Symbol::kind) > 0;
      if (uses && uri != saved) users.push_back(uri);
    }
    for (const std::string& uri : users) {
      const OpenFile& file = files_.at(uri);
      open(uri, Json(file.version()), file.document().source().text());
    }
  }

  Transport transport_;
  const std::vector<std::filesystem::path>& search_paths_;
  const BodyChecker& check_bodies_;
  std::map<std::string, OpenFile> files_;
  bool initialized_ = false;
  bool shut_down_ = false;
};

}  // namespace

int serve(std::istream& input, std::ostream& output, const std::vector<std::filesystem::path>& search_paths,
          const BodyChecker& check_bodies) {
  return Server(input, output, search_paths, check_bodies).run();
}

}  // namespace cncc::lsp
