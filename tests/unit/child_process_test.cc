#include "base/child_process.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>

#include "stores/local/descriptor.h"
#include "unit/fixtures.h"

namespace flatbed::test {
namespace {

TEST(ChildProcess, HasOnlyWhatItIsGiven) {
  const TemporaryFolder folder;
  const Descriptor out(open(folder.Write("out", "").c_str(), O_WRONLY), "out");
  const std::string script = "echo $A ${HOME-none} $(cat) $(ls); ls /proc/$$/fd; exit 3";
  auto child = ChildProcess::Start({.arguments = {"sh", "-c", script},
                                    .descriptors = {{1, out.fd()}, {9, out.fd()}},
                                    .folder = folder.path(),
                                    .environment = std::vector<std::string>{"A=b"}});
  ASSERT_TRUE(child.ok());
  const int status = child->Wait();
  EXPECT_EQ(WEXITSTATUS(status), 3);
  EXPECT_EQ(child->WaitFor({}), status);
  EXPECT_EQ(folder.Read("out"), "b none out\n0\n1\n2\n9\n");
}

TEST(ChildProcess, RunsUntilItIsSignalled) {
  auto child = ChildProcess::Start({.arguments = {"sleep", "600"}});
  ASSERT_TRUE(child.ok());
  EXPECT_EQ(child->WaitFor(std::chrono::milliseconds(1)), std::nullopt);
  child->Signal(SIGTERM);
  EXPECT_EQ(WTERMSIG(child->Wait()), SIGTERM);
}

TEST(ChildProcess, SaysWhyItCannotStart) {
  EXPECT_EQ(ChildProcess::Start({.arguments = {"./missing"}, .folder = "/"}).status().message(),
            "cannot run ./missing in /: No such file or directory");
}

}  // namespace
}  // namespace flatbed::test
