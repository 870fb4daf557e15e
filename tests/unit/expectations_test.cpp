#include <random>

#include "harness/os/files.h"
#include "suites/expect/expectations.h"
#include "tests/unit/support.h"

namespace vt {
namespace {

// "KEY=VALUE KEY=?" in key order, where ? is a value that cannot be known.
std::string read_as(const std::string& name, const std::string& content) {
  std::set<std::string> pairs;
  for (const auto& found : expectations_in(content, name))
    pairs.insert(found.key + '=' + (found.doubt.empty() ? found.value : "?"));
  return join({pairs.begin(), pairs.end()}, " ");
}

TEST(Expectations, TheIntelMacScript) {
  EXPECT_EQ(read_as("build.sh", read_file(VT_CASES "/intel-mac-build.sh")),
            "BUILD_TEST=0 BUILD_TYPE=Release DEBUG=0 MACOSX_DEPLOYMENT_TARGET=10.15 "
            "PYTORCH_BUILD_VERSION=2.6.0 USE_CUDA=0 "
            "USE_DISTRIBUTED=0 USE_MKL=1 USE_MKLDNN=1 USE_MPS=0 USE_NATIVE_ARCH=0");
}

TEST(Expectations, ShellAsPeopleWriteIt) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"USE_MKL=1 USE_CUDA=0 \\\n  python setup.py USE_MPS=1", "USE_CUDA=0 USE_MKL=1"},
      {"set -eu; cd x && export USE_MKL=yes; declare -x BLAS='mkl'", "BLAS=MKL USE_MKL=1"},
      {"ON=true\nUSE_MKL=$ON USE_MPS=\"${ON}\" USE_CUDA=${GPU:-off}", "USE_CUDA=0 USE_MKL=1 USE_MPS=1"},
      {"USE_MKL=1\n# USE_MKL=0\necho USE_MKL=0 'it is # not\nUSE_MKL=0'", "USE_MKL=1"},
      {"USE_MKL=1 USE_MPS=1 USE_CUDA=1\nunset USE_MKL\nUSE_MPS=", "USE_CUDA=1"},
      {"cat <<-'END'\nUSE_MKL=0 don't\nEND\nUSE_MPS=0", "USE_MPS=0"},
      {"cmake -DUSE_MKL:BOOL=ON -D USE_MPS=OFF ..\nCMAKE_ARGS=\"$CMAKE_ARGS -DBLAS=Eigen\"",
       "BLAS=Eigen USE_MKL=1 USE_MPS=0"},
      {"USE_MKL=$(probe mkl) USE_CUDA=$OUTSIDE USE_MPS=`x`", "USE_CUDA=? USE_MKL=? USE_MPS=?"},
      {"if [ $x ]; then\n USE_MKL=1\nelse\n USE_MKL=0\nfi\nUSE_MPS=0\n[ -d x ] && USE_CUDA=1",
       "USE_CUDA=? USE_MKL=? USE_MPS=0"},
      {"case $x in a) USE_MKL=1 ;; esac; USE_MPS=0", "USE_MKL=? USE_MPS=0"},
      {"USE_MLK=1 USE_MY_OWN_THING=1 MAX_JOBS=4 VERSION=x arch=y", "USE_MLK=?"},
  };
  for (const auto& [script, expected] : cases) EXPECT_EQ(read_as("build.sh", script), expected) << script;
}

TEST(Expectations, OtherKindsOfFile) {
  EXPECT_EQ(read_as("b.bat",
                    "@echo off\r\nREM don't set USE_MPS=1\r\nset X=1\r\nSET use_mkl=%X%\r\nset \"BLAS=MKL\" "
                    "& set USE_CUDA=0\r\n"
                    "if exist x (\r\n set DEBUG=1\r\n)\r\nset BUILD_TEST=0 \r\n"),
            "BLAS=MKL BUILD_TEST=0 DEBUG=? USE_CUDA=0 USE_MKL=1");
  EXPECT_EQ(read_as("CMakeCache.txt",
                    "//Don't use "
                    "it\nUSE_MKL:BOOL=ON\nUSE_CUDNN:INTERNAL=ON\nCMAKE_BUILD_TYPE:STRING=Release\nCMAKE_OSX_"
                    "ARCHITECTURES:STRING=\n"),
            "BUILD_TYPE=Release USE_MKL=1");
  EXPECT_EQ(read_as(".env", "NAME=it's\nUSE_MKL = True # why\nUSE_MPS= 0\nOTHER=that's"),
            "USE_MKL=1 USE_MPS=0");
  EXPECT_EQ(read_as("b.ps1", "$env:USE_MKL = \"1\"\n$Env:USE_CUDA='0'"), "USE_CUDA=0 USE_MKL=1");
}

TEST(Expectations, ABadValueNamesFileAndLine) {
  EXPECT_THAT(complaint_of([] { expectations_in("\n\nUSE_MKL=maybe", "b.sh"); }),
              HasSubstr("b.sh:3: USE_MKL=maybe is not true or false"));
  EXPECT_THAT(complaint_of([] { expectations_in("BLAS=OpenBLASS", "b.sh"); }),
              HasSubstr("did you mean OpenBLAS?"));
}

TEST(Expectations, TextThatNoShellWouldReadNamesTheCause) {
  const auto complaint = [](const std::string& bytes) {
    return complaint_of([&] { expectations_in(bytes, "b.sh"); });
  };
  EXPECT_THAT(complaint("USE_CUDA=0\nUSE_MKL=\u201c1\u201d"),
              HasSubstr("b.sh:2: this line has a curly quote"));
  EXPECT_THAT(complaint("export\u00a0USE_MKL=1"), HasSubstr("no-break space"));
  EXPECT_EQ(complaint("USE_MKL=1 # it\u2019s wanted\nNOTE=\u201cx\u201d\necho \u201cUSE_MKL=1\u201d"), "");
  EXPECT_THAT(complaint(std::string("A\0=\0x\0", 6)), HasSubstr("UTF-16 without a byte order mark"));
  EXPECT_THAT(complaint(std::string("\xff\xfe\0\xd8x\0", 6)), HasSubstr("not valid UTF-16"));
}

TEST(Expectations, AnyWayOfWritingAndSavingGivesTheLastValues) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const auto pick = [&](const Strings& choices) { return choices[random() % choices.size()]; };
    const std::string newline = pick({"\n", "\r\n", "\r"});
    StringMap last;
    std::string text;
    for (int line = 0; line < 8; ++line) {
      const std::string key = pick({"USE_CUDA", "USE_MKL", "USE_MPS"});
      const bool on = random() % 2 == 0;
      const std::string quote = pick({"", "'", "\""});
      text += pick({"", "  ", "\t"}) + pick({"", "export ", "A=b "}) + key + '=' + quote +
              (on ? pick({"1", "ON", "Yes", "true"}) : pick({"0", "off", "N", "FALSE"})) + quote +
              pick({"", " ", " # it's USE_MKL=2", ";"}) + newline +
              pick({"", newline, "# USE_MPS=x" + newline});
      last[key] = on ? "1" : "0";
    }
    std::string saved = pick({"", "\xef\xbb\xbf"}) + text;
    if (seed % 5 == 0) {
      saved = "\xff\xfe";
      for (const char letter : text) saved += {letter, '\0'};
    }
    Strings expected;
    for (const auto& [key, value] : last) expected.push_back(key + '=' + value);
    ASSERT_EQ(read_as(pick({"b.sh", ".env"}), saved), join(expected, " ")) << "seed " << seed << '\n' << text;
  }
}

TEST(Expectations, NonsenseGivesAnAnswerOrAnErrorWithItsLine) {
  const Strings pieces{"USE_MKL", "=",  "1", "\n", " ",    "'",   "\"", "$", "{",  "}", "(",    ")", "`",
                       "\\",      "<<", "#", "%",  "set ", "if ", "&",  "|", "-D", ":", "\xff", "X"};
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    for (unsigned i = random() % 40; i > 0; --i) text += pieces[random() % pieces.size()];
    const std::string name = Strings{"f.sh", "f.bat", "f.env"}[seed % 3];
    const std::string complaint = complaint_of([&] { expectations_in(text, name); });
    ASSERT_TRUE(complaint.empty() || complaint.starts_with(name + ':')) << text;
  }
}

}  // namespace
}  // namespace vt
