#include <gtest/gtest.h>

#include "report/difference.hpp"
#include "report/formats.hpp"
#include "report/printable.hpp"
#include "report/samples.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using samples::report_of;
using samples::target_with;
using samples::underlinked;

std::string drawn(const NearMiss& miss, const Terminal& terminal = {}) {
  Screen screen(terminal);
  draw_near_miss(screen, miss, "");
  return screen.text();
}

size_t count_in(std::string_view text, std::string_view part) {
  return (text.size() - replace_all(text, part, "").size()) / part.size();
}

TEST(TextReport, ShowsEveryPartOfAFinding) {
  EXPECT_EQ(render_text(report_of(underlinked()), {}),
            R"(error[underlinked]: libflow.so uses libudev but is not linked to it
  _internal.so → libflow.so → 5 undefined symbols: udev_new, udev_unref, udev_ref, …
  loader: build/libflow.so: undefined symbol: udev_new

  libudev.so.1 (package libudev1) defines all 5, and nothing loads it.
  at /usr/lib/pkgconfig/hwloc.pc:12

  fix: put -ludev after libhwloc.a when linking libflow.so
   or: without rebuilding:
         patchelf --add-needed libudev.so.1 build/libflow.so

1 of 1 file will not load
)");
}

TEST(TextReport, MarksAnInference) {
  Finding finding = underlinked();
  finding.confidence = Confidence::Likely;
  EXPECT_TRUE(render_text(report_of(finding), {}).starts_with("error[underlinked] (likely): libflow.so"));
}

TEST(TextReport, WrapsProseButNeverACommand) {
  const std::string text = render_text(report_of(underlinked()), {.width = 40});
  std::vector<std::string_view> wide = split(text, "\n");
  std::erase_if(wide, [](std::string_view line) { return columns_of(line) <= 40; });
  ASSERT_EQ(wide.size(), 1) << text;
  EXPECT_EQ(trim(wide[0]), underlinked().remedies[1].command);
  const std::string unwrapped = render_text(report_of(underlinked()), {});
  EXPECT_EQ(tokens(text), tokens(unwrapped));
}

TEST(TextReport, PrintsASharedFaultOnceFromItsBestFinding) {
  Finding shallow = underlinked();
  shallow.evidence.clear();
  const std::string text = render_text(
      {{target_with("bin/a", shallow), {.path = "bin/ok"}, target_with("bin/b", underlinked())}, {}}, {});
  EXPECT_EQ(count_in(text, "error["), 1);
  EXPECT_TRUE(contains(text, "defines all 5"));
  EXPECT_TRUE(contains(text, "  It breaks 2 files:\n    bin/a\n    bin/b\n")) << text;
  EXPECT_TRUE(text.ends_with("\n2 of 3 files will not load\n"));
}

TEST(TextReport, KeepsApartOtherRootsCausesAndFindingsWithoutARoot) {
  std::vector<Finding> findings(5, underlinked());
  findings[1].root = "other";
  findings[2].cause = Cause::WrongCopy;
  findings[3].root = findings[4].root = "";
  findings[4].object = "libother.so";
  EXPECT_EQ(count_in(render_text({{{"a", Verdict::Fails, {}, findings}}, {}}, {}), "error["), 5);
}

TEST(TextReport, ShowsFilesThatEachHaveTheSameFaultAsOne) {
  Report report;
  for (const char* path : {"a.so", "b.so", "c.so"}) {
    report.targets.push_back(target_with(
        path, {.message = fact::quotation(path), .object = path, .chain = {path}, .root = "aarch64"}));
  }
  const std::string text = render_text(report, {});
  EXPECT_EQ(count_in(text, "error["), 1);
  EXPECT_TRUE(contains(text, "  It breaks 3 files:\n    a.so\n    b.so\n    c.so\n")) << text;
}

TEST(TextReport, JoinsOnlyNotesThatAreAboutNoFile) {
  const auto twice = [](Severity severity) {
    const Finding finding{.severity = severity, .message = fact::quotation("alike")};
    return render_text({{target_with("a", finding), target_with("b", finding)}, {}}, {});
  };
  EXPECT_EQ(count_in(twice(Severity::Note), "alike"), 1);
  EXPECT_EQ(count_in(twice(Severity::Error), "alike"), 2);
}

TEST(TextReport, ListsOnlyTheLocationsThatNoEvidenceNames) {
  const Finding finding{.evidence = {samples::because(samples::lists("/pc/a.pc", 12))},
                        .locations = {{"/pc/a.pc", 12}, {"/pc/a.pc", 13}}};
  EXPECT_TRUE(contains(render_text(report_of(finding), {}), "a.pc:12 lists it.\n  at /pc/a.pc:13\n"));
}

TEST(TextReport, SaysHowEachFileFailsWhereThatDiffers) {
  Finding other = underlinked();
  other.object = "x/libx.so";
  other.chain = {"x/app", "x/liby.so", "x/libx.so"};
  other.symbols = {{"udev_x"}};
  EXPECT_TRUE(contains(render_text({{target_with("a", underlinked()), target_with("x/app", other)}, {}}, {}),
                       "    x/app (app → liby.so → libx.so → 1 undefined symbol: udev_x)\n"));
}

TEST(TextReport, CountsEachKindOfOutcome) {
  Finding warning = underlinked();
  warning.severity = Severity::Warning;
  Target lazy = target_with("lazy", underlinked());
  lazy.verdict = Verdict::FailsOnCall;
  const std::string text =
      render_text({{target_with("w", warning), lazy, {"ignored", Verdict::Fails}}, {"unreadable"}}, {});
  EXPECT_TRUE(text.starts_with("error["));
  EXPECT_TRUE(text.ends_with(
      "1 of 3 files will not load, and 1 will load but fail when a missing function is called (1 ignored); "
      "1 warning; 1 input could not be examined\n"))
      << text;
}

TEST(NearMissRows, PutCaretsUnderWholeWords) {
  EXPECT_EQ(drawn({"ns::f(int, char) const", "ns::f(uint, char)"}),
            " wanted: ns::f(int, char) const\n"
            "               ^^^       ^^^^^^\n"
            "offered: ns::f(uint, char)\n"
            "               ^^^^\n");
}

TEST(NearMissRows, UseColourInsteadOfCarets) {
  const std::string text = drawn({"f(int)", "f(long)"}, {.color = true});
  EXPECT_TRUE(contains(text, "f(\033[1;31mint\033[0m)"));
  EXPECT_TRUE(contains(text, "f(\033[1;32mlong\033[0m)"));
  EXPECT_FALSE(contains(text, "^"));
}

TEST(NearMissRows, BreakBothDeclarationsAtTheSameParameter) {
  EXPECT_EQ(drawn({"at::conv(at::Tensor const&, at::Tensor const&, long)",
                   "at::conv(at::Tensor const&, at::Tensor const&, SymInt)"},
                  {.width = 44}),
            " wanted: at::conv(at::Tensor const&, \n"
            "offered: at::conv(at::Tensor const&, \n"
            " wanted… at::Tensor const&, long)\n"
            "                            ^^^^\n"
            "offered… at::Tensor const&, SymInt)\n"
            "                            ^^^^^^\n");
}

TEST(NearMissRows, OfAHugeDeclarationShowOnlyItsStartAndWhatDiffers) {
  const std::string common = join(std::vector<std::string>(5000, "int"), ", ");
  const std::string text = drawn(
      {"f(" + common + ", char, " + common + ")", "f(" + common + ", long, " + common + ")"}, {.width = 60});
  EXPECT_LE(split(text, "\n").size(), 10);
  EXPECT_EQ(count_in(text, "^"), 8);
  for (const std::string_view line : split(text, "\n")) EXPECT_LE(columns_of(line), 60);
}

TEST(NearMissRows, LoseNothingInAlignment) {
  const std::string many = join(std::vector<std::string>(2000, "a"), "::");
  for (const NearMiss& miss : {NearMiss{"", "f()"},
                               {"f(a, b, c)", "g(c, a)"},
                               {"aa a", "aa a a"},
                               {"x" + many + "x", "y(" + many + ")"}}) {
    NearMiss rebuilt;
    for (const AlignedPiece& piece : align(miss)) {
      rebuilt.wanted += piece.wanted;
      rebuilt.offered += piece.offered;
    }
    EXPECT_EQ(rebuilt, miss);
  }
}

TEST(Printable, SpellsOutWhatWouldActOrHide) {
  EXPECT_EQ(printable("a\033[2J\n\x7f"), R"(a\x1b[2J\x0a\x7f)");
  EXPECT_EQ(printable("\xc2\x9b\xe2\x80\xa8\xe2\x80\x8b"), R"(\u009b\u2028\u200b)");
  EXPECT_EQ(printable("\xff\xc0\xaf\xed\xa0\x80\xe2\x80"), R"(\xff\xc0\xaf\xed\xa0\x80\xe2\x80)");
  EXPECT_EQ(printable("libé库.so"), "libé库.so");
  EXPECT_EQ(columns_of("é库"), 3);
}

TEST(EveryFormat, KeepsControlBytesOutOfEveryField) {
  const std::string override_mark{'\xe2', '\x80', '\xae'};
  const Report report = samples::filled_with("<a>\033[2J\r\nforged\xff" + override_mark);
  for (const std::string& name : report_format_names()) {
    const std::string text = render(report, name, {.width = 80});
    for (const std::string_view line : split(text, "\n")) {
      EXPECT_EQ(printable(line), line) << name;
      EXPECT_FALSE(line.starts_with("forged")) << name;
    }
    EXPECT_TRUE(contains(text, "forged")) << name;
  }
}

}  // namespace
}  // namespace ldwhy
