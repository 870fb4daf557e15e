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
      {"USE_MKL=1 USE_CUDA=0 \\\n  python setup.py USE_MPS=1", "USE_CUDA=0 USE_MKL=1 USE_MPS=?"},
      {"set -eu; cd x && export USE_MKL=yes; declare -x BLAS='mkl'", "BLAS=MKL USE_MKL=1"},
      {"ON=true\nUSE_MKL=$ON USE_MPS=\"${ON}\" USE_CUDA=${GPU:-off}", "USE_CUDA=0 USE_MKL=1 USE_MPS=1"},
      {"USE_MKL=1\n# USE_MKL=0\necho USE_MKL=0 'it is # not\nUSE_MKL=0'", "USE_MKL=1"},
      {"USE_MKL=1 USE_MPS=1 USE_CUDA=1\nunset USE_MKL\nUSE_MPS=", "USE_CUDA=1"},
      {"cat <<-'END'\nUSE_MKL=0 don't\nEND\nUSE_MPS=0", "USE_MKL=? USE_MPS=0"},
      {"CMAKE_ARGS=\"$CMAKE_ARGS -DBLAS=Eigen\"\ncmake -DUSE_MKL:BOOL=ON -D USE_MPS=OFF ..",
       "BLAS=Eigen USE_MKL=1 USE_MPS=0"},
      {"USE_MKL=$(probe mkl) USE_CUDA=$OUTSIDE USE_MPS=`x`", "USE_CUDA=? USE_MKL=? USE_MPS=?"},
      {"if [ $x ]; then\n USE_MKL=1\nelse\n USE_MKL=0\nfi\nUSE_MPS=0\n[ -d x ] && USE_CUDA=1",
       "USE_CUDA=? USE_MKL=? USE_MPS=0"},
      {"case $x in a) USE_MKL=1 ;; esac; USE_MPS=0", "USE_MKL=? USE_MPS=0"},
      {"USE_MLK=1 USE_MY_OWN_THING=1 MAX_JOBS=4 VERSION=x arch=y", "USE_MLK=?"},
  };
  for (const auto& [script, expected] : cases) EXPECT_EQ(read_as("build.sh", script), expected) << script;
}

using Readings = std::vector<std::pair<const char*, const char*>>;

void expect_readings(const std::string& name, const Readings& cases) {
  for (const auto& [script, expected] : cases) EXPECT_EQ(read_as(name, script), expected) << script;
}

TEST(Expectations, WhatIsPlainIsCertain) {
  expect_readings(
      "build.sh",
      {
          {"CMAKE_ARGS+=\" -DUSE_MKL=ON\"\ncmake $CMAKE_ARGS ..", "USE_MKL=1"},
          {"(( M = 1 << 30 ))\nlet N=1<<3\nexport USE_MKL=1", "USE_MKL=1"},
          {"export USE_MKL=0\npip install -r requirements.txt\n./fetch.sh\nexport USE_MKL=1\npython setup.py "
           "install",
           "USE_MKL=1"},
          {"if x; then USE_MKL=0; fi\nexport USE_MKL=1", "USE_MKL=1"},
          {"export USE_MKL=0\nUSE_MKL=1 python setup.py install 2>&1 | tee log", "USE_MKL=1"},
          {"export USE_MKL=1\npython setup.py install\nunset USE_MKL", "USE_MKL=1"},
          {"./prepare && USE_MKL=1 python3 -m pip install -v .", "USE_MKL=1"},
          {"(cd pytorch && USE_MKL=1 python setup.py install)\nexport MAX_JOBS=2", "USE_MKL=1"},
          {"apt-get -y install mkl && export USE_MKL=1", "USE_MKL=1"},
          {"build() {\n python setup.py install\n}\nexport USE_MKL=1\nbuild", "USE_MKL=1"},
          {"export USE_MKL=ON\nf() { export USE_MKL=1; }\n[ x ] && USE_MKL=true", "USE_MKL=1"},
          {"A=(\n -DUSE_MKL=ON # -DUSE_MPS=ON\n)\nA+=(-DBLAS=MKL)\ncmake \"${A[@]}\" ..\ncmake --build .",
           "BLAS=MKL USE_MKL=1"},
          {"O=-DUSE_MKL=ON\nif x; then O=\"$O -DUSE_MPS=ON\"; fi\ncmake $O ..", "USE_MKL=1 USE_MPS=?"},
          {"export USE_MKL=1\nif [ \"$USE_MKL\" = 1 ]; then echo \"USE_MKL=0 is off\"; fi\ndocker run -e "
           "USE_MKL image",
           "USE_MKL=1"},
          {"case $1 in\n -h) usage; exit 0;;\n (x) ;;\nesac\nexport USE_MKL=1\necho 'DEBUG: BLAS is next'",
           "USE_MKL=1"},
      });
}

TEST(Expectations, EveryOtherMentionIsADoubt) {
  for (const char* script : {
           ": \"${USE_MKL:=1}\"",
           "export USE_MKL=1\nwithout() {\n export USE_MKL=0\n}",
           "function off\n{\n USE_MKL=0\n}\nexport USE_MKL=1\noff",
           "off() { W=0; }\nW=1\noff\nUSE_MKL=$W",
           "export USE_MKL=0\ncommand -v icx >/dev/null 2>&1 && export USE_MKL=1",
           "export USE_MKL=0\npip show mkl &>/dev/null &&\n export USE_MKL=1",
           "export USE_MKL=0\nhas_mkl && { echo yes; export USE_MKL=1; }",
           "export USE_MKL=0\n(( $# )) && export USE_MKL=1",
           "export USE_MKL=0\n(cd mkl) && export USE_MKL=1",
           "export USE_MKL=1\n( export USE_MKL=0; make -C other )",
           "USE_MKL=1 python setup.py bdist_wheel\nUSE_MKL=0 python setup.py bdist_wheel",
           "export USE_MKL=1\n./build.sh\nexport USE_MKL=0\n./build.sh",
           "b() { pip wheel .; }\nUSE_MKL=1\nb\nUSE_MKL=0\nb",
           "python setup.py bdist_wheel\nUSE_MKL=1 python setup.py bdist_wheel",
           "python setup.py install\nexport USE_MKL=1\npython test.py",
           "cmake -DUSE_MKL=ON ../other\npython setup.py install",
           "g++ -DUSE_MKL=1 probe.cpp",
           "USE_MKL=0\nfor USE_MKL in 0 1; do make; done",
           "W=1\nread -r W\nUSE_MKL=$W",
           "USE_MKL=${1:-1}",
           "USE_MKL=$1",
           "USE_MKL=1\neval 'USE_MKL=0'",
           "docker run -e USE_MKL=1 image",
           "USE_MKL=0\necho \"USE_MKL=1\" >> $GITHUB_ENV",
           "USE_MKL=0\nbash <<END\nexport USE_MKL=1\nEND",
           "O='USE_MKL=1 A=b'\nenv $O python setup.py install",
           "if [ -n \"$USE_MKL\" ]; then echo on; fi",
           "[ -d /opt/intel ] || return\nexport USE_MKL=1",
           "exit\nexport USE_MKL=1",
           "export USE_MKL=1\nexport -n USE_MKL\npip install .",
           "export USE_MKL=1\nenv -i PATH=$PATH python setup.py install",
           "export USE_MKL=1\nfor f in MKL MPI; do export USE_$f=0; done\npip install .",
           "export USE_MKL=1\n./build.sh\nunset USE_MKL\npip install .",
           "CMAKE_ARGS=-DUSE_MKL=ON\nif x; then CMAKE_ARGS=-DA=1; fi",
           "if x; then F='-DUSE_MKL=ON -DA=1'; fi\ncmake $F ..",
       })
    EXPECT_EQ(read_as("build.sh", script), "USE_MKL=?") << script;
}

TEST(Expectations, AValueEndsWithItsShell) {
  expect_readings("Dockerfile",
                  {{"FROM a\nRUN export USE_MKL=0 && make\nRUN pip install .", "USE_MKL=?"},
                   {"FROM a\nRUN export USE_MKL=0 && pip install .\nRUN python test.py", "USE_MKL=0"}});
  expect_readings("a.bat", {{"setlocal\nset USE_MKL=1\nendlocal\npip install .", "USE_MKL=?"},
                            {"setlocal\nset USE_MKL=1\npip install .\nendlocal", "USE_MKL=1"}});
  expect_readings("a.ps1", {{"$env:USE_MKL = 1\nRemove-Item Env:\\USE_MKL\npip install .", "USE_MKL=?"}});
  expect_readings("Makefile", {{"export USE_MKL=1\nunexport USE_MKL", "USE_MKL=?"}});
}

TEST(Expectations, AnOptionOfAPartThatIsOffHasNoEffect) {
  const auto found = expectations_in("USE_CUDA=0 USE_CUDNN=1", "a.sh");
  EXPECT_EQ(found.at(1).overruled_by, "USE_CUDA=0");
}

TEST(Expectations, ADoubtNamesItsLine) {
  const auto found = expectations_in("export USE_MKL=1\n\ndocker run \\\n -e USE_MKL=0 image", "b.sh");
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].source, "b.sh:4");
}

TEST(Expectations, RecipesOfOtherLanguages) {
  expect_readings("ci.yml",
                  {{"env:\n  USE_MKL: 1 # USE_MPS: 1\nrun: |\n  export USE_CUDA=0", "USE_CUDA=? USE_MKL=?"}});
  expect_readings("build.py", {{"os.environ['USE_MKL'] = '1'", "USE_MKL=?"}});
  expect_readings("Dockerfile",
                  {{"FROM a\nARG USE_CUDA=1\nENV USE_MPS 1\nENV USE_MKL=1 \\\n BLAS=MKL\nRUN pip install .",
                    "BLAS=MKL USE_CUDA=? USE_MKL=1 USE_MPS=?"},
                   {"FROM a AS b\nENV USE_MKL=1\nRUN pip wheel .\nFROM c\nCOPY --from=b x y", "USE_MKL=1"},
                   {"FROM a AS gpu\nENV USE_CUDA=1\nFROM a AS cpu\nENV USE_CUDA=0", "USE_CUDA=?"},
                   {"FROM a AS gpu\nENV USE_CUDA=1\nFROM a\nRUN pip install .", "USE_CUDA=?"}});
  expect_readings("Makefile", {{"export USE_MKL := 1 # why\nUSE_MPS ?= 1\nifdef GPU\nUSE_CUDA = "
                                "1\nendif\nBLAS = $(B)\ndebug:\n\tDEBUG=1 pip install .",
                                "BLAS=? DEBUG=? USE_CUDA=? USE_MKL=1 USE_MPS=?"},
                               {"cpu: export USE_CUDA=0\nexport USE_CUDA=1", "USE_CUDA=?"}});
  expect_readings("torch.spec", {{"%build\nexport USE_MKL=OFF\n%if %{with cuda}\nexport "
                                  "USE_CUDA=ON\n%endif\nexport BLAS=%{blas}\nexport USE_MPS=0\n%py3_build",
                                  "BLAS=? USE_CUDA=? USE_MKL=0 USE_MPS=0"}});
  expect_readings(
      "b.ps1",
      {{"if ($gpu) {\n $env:USE_CUDA = 1\n}\n<#\n$env:DEBUG=1\n#>\n$env:USE_MKL = '1'; $env:BLAS = $b",
        "BLAS=? USE_CUDA=? USE_MKL=1"}});
  expect_readings("b.bat", {{"set USE_MKL=1\nif errorlevel 1 goto bad\nset USE_MPS=0\nif %1==cpu goto "
                             "build\nset USE_CUDA=1\n:build\nset /p DEBUG=Debug?",
                             "DEBUG=? USE_CUDA=? USE_MKL=1 USE_MPS=0"}});
}

TEST(Expectations, NoMentionOutsideACommentIsDropped) {
  const Strings pieces{"\n", " ",    "'",     "\"",      "$",     "{",    "}",  "(",    ")",
                       "`",  "\\\n", "<<END", "\nEND\n", "%",     ";",    "=",  "set ", "if ",
                       "&&", "|",    "echo ", "export ", "f() {", "make", "\t", "x"};
  const Strings names{"f.sh", "f.bat", "f.env", "f.ps1", "f.yml", "Makefile", "Dockerfile", "f.spec"};
  for (unsigned seed = 0; seed < 4000; ++seed) {
    std::mt19937 random(seed);
    const auto noise = [&] {
      std::string text;
      for (unsigned i = random() % 8; i > 0; --i) text += pieces[random() % pieces.size()];
      return text;
    };
    const std::string text = noise() + " USE_MKL=1 " + noise();
    const std::string& name = names[seed % names.size()];
    std::string reading = "USE_MKL";
    complaint_of([&] { reading = read_as(name, text); });
    ASSERT_THAT(reading, HasSubstr("USE_MKL")) << name << '\n' << text;
  }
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
