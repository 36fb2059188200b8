#include "expressions/parser.h"

#include <algorithm>

#include "base/limits.h"
#include "expressions/lexeme_cursor.h"

namespace flatbed::expressions {
namespace {

bool IsOneOfWords(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

Syntax CallOf(std::string_view name, Span span = {}) {
  return {.form = Syntax::kCall, .text = std::string(name), .span = span};
}

Syntax StringOf(const Lexeme& lexeme) {
  return {.form = Syntax::kString, .text = lexeme.text, .span = lexeme.span};
}

// Each rule appends what it reads to the children of `parent`.
class Parser : LexemeCursor {
 public:
  Parser(const Source& source, std::vector<Lexeme> lexemes)
      : LexemeCursor(source, std::move(lexemes)), source_(source) {}

  Result<Syntax> Whole() {
    Syntax root;
    ARROW_RETURN_NOT_OK(Above(kNone, root));
    if (Peek().form != Lexeme::kEnd) return Expected("an operator or the end");
    return std::move(root.children[0]);
  }

 private:
  // An expression whose operators all bind tighter than `floor`.
  Status Above(Level floor, Syntax& parent) {
    const size_t begin = Peek().span.begin;
    Syntax chain{.form = Syntax::kChain};
    ARROW_RETURN_NOT_OK(Operand(chain));
    for (Level level = LevelAhead(); level > floor; level = LevelAhead()) {
      ARROW_RETURN_NOT_OK(Link(level, chain));
    }
    chain.span = Since(begin);
    parent.children.push_back(std::move(chain.children.size() == 1 ? chain.children[0] : chain));
    return Status::OK();
  }

  Status Nested(Syntax& parent, Level floor = kNone) {
    if (++depth_ > kMaxNesting) {
      return source_.MistakeAt(Peek().span, "an expression can be nested at most {} deep", kMaxNesting);
    }
    ARROW_RETURN_NOT_OK(Above(floor, parent));
    --depth_;
    return Status::OK();
  }

  Status Link(Level level, Syntax& chain) {
    const size_t begin = Peek().span.begin;
    bool is_negated = Accept("not");
    Syntax link = CallOf(Take().text);
    if (level == kIs) {
      is_negated = Accept("not");
      ARROW_RETURN_NOT_OK(Test(link));
    } else if (level == kCast) {
      link.text = "cast";
      ARROW_RETURN_NOT_OK(TypeName(link));
    } else if (link.text == "in") {
      ARROW_RETURN_NOT_OK(Expect("("));
      ARROW_RETURN_NOT_OK(List(link));
      ARROW_RETURN_NOT_OK(Expect(")"));
    } else {
      if (link.text == "between") {
        ARROW_RETURN_NOT_OK(Above(level, link));
        ARROW_RETURN_NOT_OK(Expect("and"));
      }
      ARROW_RETURN_NOT_OK(Above(level, link));
      // One call joins all the strings, so that none is copied again and again.
      while ((level == kJoin && Accept("||")) || (link.text.ends_with("like") && Accept("escape"))) {
        ARROW_RETURN_NOT_OK(Above(level, link));
      }
    }
    link.span = Since(begin);
    chain.children.push_back(std::move(link));
    if (is_negated) chain.children.push_back(CallOf("not", Since(begin)));
    return Status::OK();
  }

  // What follows `is` or `is not`.
  Status Test(Syntax& link) {
    if (Accept("distinct")) {
      link.text = "is distinct from";
      ARROW_RETURN_NOT_OK(Expect("from"));
      return Above(kIs, link);
    }
    if (!Sees("null") && !Sees("true") && !Sees("false"))
      return Expected("null, true, false or distinct from");
    link.text = "is " + Take().text;
    return Status::OK();
  }

  Status List(Syntax& parent) {
    do {
      ARROW_RETURN_NOT_OK(Nested(parent));
    } while (Accept(","));
    return Status::OK();
  }

  Status TypeName(Syntax& parent) {
    if (Peek().form != Lexeme::kWord) return Expected("a type");
    Syntax name = StringOf(Take());
    if (name.text == "double") Accept("precision");
    if (Sees("(")) {
      name.text += Take().text;
      while (Peek().form == Lexeme::kNumber || Sees(",")) name.text += Take().text;
      ARROW_RETURN_NOT_OK(Expect(")"));
      name.text += ')';
    }
    name.span = Since(name.span.begin);
    parent.children.push_back(std::move(name));
    return Status::OK();
  }

  Status Operand(Syntax& parent) {
    const size_t begin = Peek().span.begin;
    if (Accept("(")) {
      ARROW_RETURN_NOT_OK(Nested(parent));
      ARROW_RETURN_NOT_OK(Expect(")"));
    } else {
      ARROW_RETURN_NOT_OK(Primary(parent.children.emplace_back()));
    }
    parent.children.back().span = Since(begin);
    return Status::OK();
  }

  Status Primary(Syntax& node) {
    const Lexeme& first = Peek();
    const bool is_word = first.form == Lexeme::kWord;
    if (first.form == Lexeme::kString) {
      node = StringOf(Take());
    } else if (SeesNumber()) {
      node = Number();
    } else if (Sees("-") || Sees("+")) {
      node = CallOf(Take().text);
      return Nested(node, kSign);
    } else if (Accept("not")) {
      node = CallOf("not");
      return Nested(node, kNot);
    } else if (Sees("null") || Sees("true") || Sees("false")) {
      node = {.form = Sees("null") ? Syntax::kNull : Syntax::kBoolean, .text = first.text};
      Take();
    } else if (Accept("case")) {
      return Case(node);
    } else if (first.form != Lexeme::kQuotedName &&
               (!is_word || LevelAhead() != kNone || IsOneOfWords(first.text, {"when", "then", "else"}))) {
      return Expected("a value");
    } else if (Sees("interval") &&
               (Peek(1).form == Lexeme::kString || Sees("(", 1) || Peek(1).form == Lexeme::kNumber ||
                (SeesNumber(1) && Peek(3).form == Lexeme::kWord && SeesUnit(3)))) {
      return Interval(node);
    } else if (is_word && Peek(1).form == Lexeme::kString &&
               IsOneOfWords(first.text, {"date", "time", "datetime", "timestamp", "timestamptz"})) {
      node = CallOf("typed literal");
      node.children = {StringOf(Peek(1)), StringOf(Peek())};
      Take();
      Take();
    } else {
      return is_word && Sees("(", 1) ? Call(node) : Name(node);
    }
    return Status::OK();
  }

  // The sign is part of a number, or the least integer could not be written.
  bool SeesNumber(size_t ahead = 0) const {
    if (!Sees("-", ahead)) return Peek(ahead).form == Lexeme::kNumber;
    return Peek(ahead + 1).form == Lexeme::kNumber && !Sees("::", ahead + 2);
  }

  Syntax Number() {
    const size_t begin = Peek().span.begin;
    std::string text = Accept("-") ? "-" : "";
    text += Take().text;
    return {.form = Syntax::kNumber, .text = std::move(text), .span = Since(begin)};
  }

  Status Name(Syntax& node) {
    node.form = Syntax::kName;
    const auto take_name = [&] {
      const Lexeme& name = Take();
      return name.form == Lexeme::kWord ? std::string(source_.TextOf(name.span)) : name.text;
    };
    node.text = take_name();
    if (!Accept(".")) return Status::OK();
    if (Peek().form != Lexeme::kWord && Peek().form != Lexeme::kQuotedName) return Expected("a field's name");
    node.record = std::exchange(node.text, take_name());
    return Status::OK();
  }

  bool SeesUnit(size_t ahead = 0) const {
    const Lexeme& next = Peek(ahead);
    return next.form == Lexeme::kWord && LevelAhead(ahead) == kNone &&
           !IsOneOfWords(next.text, {"when", "then", "else", "end", "as", "from", "for", "not"});
  }

  Status Interval(Syntax& node) {
    node = CallOf(Take().text);
    const bool is_string = Peek().form == Lexeme::kString;
    ARROW_RETURN_NOT_OK(Operand(node));
    if (!SeesUnit()) return is_string ? Status::OK() : Expected("a unit, such as day");
    node.children.push_back(StringOf(Take()));
    return Status::OK();
  }

  // The arguments are any subject, pairs of `when` and `then`, and what `else` gives.
  Status Case(Syntax& node) {
    node = CallOf(Sees("when") ? "case" : "case of");
    if (!Sees("when")) ARROW_RETURN_NOT_OK(Nested(node));
    do {
      for (const std::string_view keyword : {"when", "then"}) {
        ARROW_RETURN_NOT_OK(Expect(keyword));
        ARROW_RETURN_NOT_OK(Nested(node));
      }
    } while (Sees("when"));
    if (Accept("else")) {
      ARROW_RETURN_NOT_OK(Nested(node));
    } else {
      node.children.push_back({.form = Syntax::kNull, .span = Peek().span});
    }
    return Expect("end");
  }

  Status Call(Syntax& node) {
    const size_t begin = Peek().span.begin;
    node = CallOf(Take().text);
    Take();
    if (!Sees(")")) ARROW_RETURN_NOT_OK(Arguments(node));
    ARROW_RETURN_NOT_OK(Expect(")"));
    if (!Accept("filter")) return Status::OK();

    node.span = Since(begin);
    Syntax filter{.form = Syntax::kFilter};
    filter.children.push_back(std::move(node));
    node = std::move(filter);
    ARROW_RETURN_NOT_OK(Expect("("));
    ARROW_RETURN_NOT_OK(Expect("where"));
    ARROW_RETURN_NOT_OK(Nested(node));
    return Expect(")");
  }

  // Most are a list, but SQL spells a few with keywords.
  Status Arguments(Syntax& call) {
    const std::string& name = call.text;
    if (name == "count" && Sees("*")) {
      call.children.push_back({.form = Syntax::kStar, .span = Take().span});
      return Status::OK();
    }
    if (name == "extract" && Sees("from", 1)) {
      call.children.push_back(StringOf(Take()));
      Take();
      return Nested(call);
    }
    if (name == "trim") return TrimArguments(call);
    ARROW_RETURN_NOT_OK(Nested(call, name == "position" ? kMatch : kNone));
    if (name == "cast" || name == "try_cast") {
      ARROW_RETURN_NOT_OK(Expect("as"));
      return TypeName(call);
    }
    if (name == "position" && Accept("in")) return Nested(call);
    if ((name == "substring" || name == "substr") && (Sees("from") || Sees("for"))) {
      if (Accept("from")) {
        ARROW_RETURN_NOT_OK(Nested(call));
      } else {
        call.children.push_back({.form = Syntax::kNumber, .text = "1", .span = Peek().span});
      }
      return Accept("for") ? Nested(call) : Status::OK();
    }
    return Accept(",") ? List(call) : Status::OK();
  }

  // trim(text [, characters]), or trim([both | leading | trailing] [characters] from text).
  Status TrimArguments(Syntax& call) {
    if ((Sees("both") || Sees("leading") || Sees("trailing")) && Peek(1).form != Lexeme::kSymbol) {
      call.text = Sees("both") ? "trim" : Sees("leading") ? "ltrim" : "rtrim";
      Take();
      if (Accept("from")) return Nested(call);
    }
    ARROW_RETURN_NOT_OK(List(call));
    if (call.children.size() > 1 || !Accept("from")) return Status::OK();
    ARROW_RETURN_NOT_OK(Nested(call));
    std::ranges::reverse(call.children);
    return Status::OK();
  }

  const Source& source_;
  size_t depth_ = 0;
};

}  // namespace

Result<Syntax> Parse(const Source& source) {
  ARROW_ASSIGN_OR_RAISE(std::vector<Lexeme> lexemes, Lex(source));
  return Parser(source, std::move(lexemes)).Whole();
}

}  // namespace flatbed::expressions
