// Confine is for good, so each test runs in a process of its own. Every address that is tried is this
// machine's.
#include "definition/confinement.h"

#include <iostream>

#include "base/child_process.h"
#include "databases/postgresql/destinations.h"
#include "definition/feed.h"
#include "definition/load.h"
#include "definition/secrets.h"
#include "definition/store_uri.h"
#include "engine/browse.h"
#include "engine/described_by.h"
#include "feed/alerts/server.h"
#include "feed/reach.h"
#include "feed/run.h"
#include "replication/folder/post_command.h"
#include "stores/local/local_store.h"
#include "stores/remote/curl_access.h"
#include "unit/fixtures.h"

namespace flatbed::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kOutsideFolders = "is outside the folders that this agent may use";
constexpr std::string_view kOutsideHosts = "is not among the hosts that this agent may reach";
constexpr std::string_view kOutsideCommands = "is not among the commands that this agent may run";

template <typename Outcome>
testing::AssertionResult IsRefused(const Outcome& outcome, std::string_view words) {
  const Status status = arrow::ToStatus(outcome);
  if (IsMistake(status) && status.message().contains(words)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << status.ToString();
}

Result<Connection> ConnectionFromText(const std::string& yaml) {
  return ConnectionOf("it", *TRY(ParseYaml(yaml, "it", /*with_lines=*/false)));
}

// It has the folders `ok`, which is allowed, and `okay`, which is not.
class ConfinedProcess : public testing::Test {
 protected:
  static void Within(Confinement confinement, const std::function<void()>& check) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(std::_Exit(RunWithin(std::move(confinement), check)), testing::ExitedWithCode(0), "");
  }

 private:
  static int RunWithin(Confinement confinement, const std::function<void()>& check) {
    const TemporaryFolder folder;
    fs::current_path(folder.path());
    for (const std::string name : {"ok", "okay"}) {
      fs::create_directory(name);
      folder.Write(name + "/a.csv", "id,name\n1,one\n");
    }
    confinement.folders.push_back(fs::canonical("ok"));
    Confine(std::move(confinement));
    check();
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int part = 0; part < result.total_part_count(); ++part) std::cerr << result.GetTestPartResult(part);
    return result.Failed() ? 1 : 0;
  }
};

TEST(Unconfined, PassesEveryCheck) {
  EXPECT_TRUE((CheckMayTouch("-") & CheckMayReach("localhost", 1) & CheckMayRun("sh")).ok());
}

TEST_F(ConfinedProcess, FollowsLinksAsTheKernelDoes) {
  Within({}, [] {
    fs::create_symlink("../okay", "ok/out");
    fs::create_symlink("../okay/new", "ok/dangling");
    fs::create_symlink("loop", "ok/loop");
    fs::create_symlink(fs::absolute("ok"), "in");
    for (const char* path : {"ok", "ok/", "ok/a.csv", "ok/new/../deep/*.csv", "in/a.csv", "okay/../ok/a.csv"})
      EXPECT_TRUE(CheckMayTouch(path).ok()) << path;
    for (const char* path : {"", "/", "okay", "ok/..", "ok/out/a.csv", "ok/dangling", "ok/loop",
                             "ok/out/../a", "ok/new/../out/a.csv", "new/../ok/a.csv"})
      EXPECT_TRUE(IsRefused(CheckMayTouch(path), kOutsideFolders)) << path;
    EXPECT_FALSE(CheckMayTouch(std::string("okay\0/../ok", 11)).ok());
    EXPECT_EQ(
        CheckMayTouch("/data/in").message(),
        "/data/in is outside the folders that this agent may use; an administrator can add it under Agents");
  });
}

TEST_F(ConfinedProcess, NeverTouchesItsOwnStreams) {
  Within({.folders = {"/"}}, [] {
    fs::create_symlink("/dev/stdin", "ok/link");
    EXPECT_TRUE(CheckMayTouch("okay/a.csv").ok());
    for (const char* path : {"-", "/dev/stdin", "/dev/stdout", "/dev/fd/1", "/proc/self/environ", "ok/link"})
      EXPECT_TRUE(IsRefused(Locate(path), "own process")) << path;
  });
}

TEST_F(ConfinedProcess, MatchesHostsByNameAndPort) {
  Within({.hosts = {"DB.test", "mail.test:25", "*.lake.test", "[::1]:22", "fe80::1", "/run/pg/"}}, [] {
    using Cases = std::vector<std::pair<std::string, int>>;
    for (const auto& [host, port] : Cases{{"db.TEST", 1},
                                          {"mail.test", 25},
                                          {"a.b.lake.test", 443},
                                          {"::1", 22},
                                          {"[::1]", 22},
                                          {"[FE80::1]", 5},
                                          {"/run/pg", 5432}})
      EXPECT_TRUE(CheckMayReach(host, port).ok()) << host;
    for (const auto& [host, port] : Cases{{"a.db.test", 1},
                                          {"mail.test", 26},
                                          {"lake.test", 1},
                                          {".lake.test", 1},
                                          {"flake.test", 1},
                                          {"x#.lake.test", 1},
                                          {"::1", 23},
                                          {"/run/PG", 1},
                                          {"/run/pg/..", 1},
                                          {"", 1}})
      EXPECT_TRUE(IsRefused(CheckMayReach(host, port), kOutsideHosts)) << host;
    EXPECT_TRUE(remote::CheckMayRequest("smtp://mail.test").ok());
    EXPECT_TRUE(IsRefused(remote::CheckMayRequest("smtps://mail.test"), "mail.test:465 is not"));
    EXPECT_TRUE(IsRefused(remote::CheckMayRequest("https://other.test#@db.test/"), "other.test:443 is not"));
  });
}

TEST_F(ConfinedProcess, ReachesNoOtherServer) {
  Within({}, [] {
    for (const char* yaml : {
             "{type: s3, bucket: b, endpoint: 'http://localhost:1'}",
             "{type: azure_blob, container: c, endpoint: 'http://localhost:1'}",
             "{type: hdfs, url: 'webhdfs://localhost:1'}",
             "{type: hdfs, url: 'hdfs://localhost:1'}",
             "{type: dbfs, url: 'https://localhost:1', token: t}",
             "{type: sftp, host: localhost, port: 1}",
             "{type: git, url: 'https://localhost:1/r.git'}",
             "{type: git, url: 'ssh://git@localhost:1/r.git'}",
             "{type: postgresql, url: 'postgresql://localhost:1/d'}",
             "{type: smtp, url: 'smtp://localhost:1'}",
         })
      EXPECT_TRUE(IsRefused(Reach(*ConnectionFromText(yaml)), "localhost:1 is not among")) << yaml;
    EXPECT_TRUE(IsRefused(Server::OfWebhook("http://localhost:1/hook"), kOutsideHosts));
  });
}

TEST_F(ConfinedProcess, HoldsPostgresqlToEveryHostOfItsUrl) {
  Within({.hosts = {"a.test:5432", "b.test:6", "/run/pg"}}, [] {
    for (const char* name : {"PGHOST", "PGHOSTADDR", "PGPORT", "PGSERVICE"}) unsetenv(name);
    const auto check = [](const std::string& rest) {
      return postgresql::CheckMayConnect({.url = "postgresql://" + rest});
    };
    for (const char* rest : {"a.test/d", "a.test,b.test:6/d", "/d?host=/run/pg", "a.test?sslrootcert=system",
                             "a.test?passfile=ok/a.csv"})
      EXPECT_TRUE(check(rest).ok()) << rest;
    for (const char* rest : {"a.test,c.test/d", "a.test,b.test/d", "a.test?port=6", "a.test?host=c.test",
                             "/d", "a.test?hostaddr=127.0.0.1", "/d?host=a.test,", "%2Ftmp/d"})
      EXPECT_TRUE(IsRefused(check(rest), kOutsideHosts)) << rest;
    for (const std::string key : {"passfile", "sslkey", "sslcert", "sslrootcert", "sslcrl"})
      EXPECT_TRUE(IsRefused(check("a.test?" + key + "=okay/a.csv"), kOutsideFolders)) << key;
    EXPECT_TRUE(IsRefused(check("a.test?service=s"), "takes no service"));
  });
}

TEST_F(ConfinedProcess, CopiesOnlyWithinItsFolders) {
  Within({}, [] {
    const auto copy = [](const std::string& from, const std::string& to) {
      Job job;
      if (to.ends_with(".db")) job.target_definition.table = "t";
      const Status status = LocateSource(from, "", job) & LocateTarget(to, "", job);
      return status.ok() ? RunJob(job).reason : status.message();
    };
    fs::create_directory("ok/many");
    fs::create_symlink("../../okay/a.csv", "ok/many/link.csv");
    EXPECT_EQ(copy("ok/a.csv", "ok/b.parquet"), "");
    EXPECT_EQ(copy("ok/a.csv", "ok/b.db"), "");
    for (const auto& [from, to] : {std::pair{"okay/a.csv", "ok/c.csv"},
                                   {"ok/a.csv", "okay/c.csv"},
                                   {"ok/a.csv", "okay/c.db"},
                                   {"ok/many/", "ok/c.csv"}})
      EXPECT_TRUE(copy(from, to).contains(kOutsideFolders)) << from << " to " << to << ": " << copy(from, to);
    EXPECT_EQ(std::distance(fs::directory_iterator("okay"), {}), 1);
    EXPECT_EQ(Browse({.source = "ok/*.csv"})->at(0).name, "a.csv");
    EXPECT_TRUE(IsRefused(Browse({.source = "okay"}), kOutsideFolders));
    EXPECT_TRUE(IsRefused(DescribedBy("okay/d.yaml", Role::kSource), kOutsideFolders));
    EXPECT_TRUE(IsRefused(LocalStore()->Move("ok/a.csv", "okay/b.csv"), kOutsideFolders));
    EXPECT_TRUE(IsRefused(LocalStore()->ChangeFiles("ok", {.removals = {"../okay/a.csv"}}), kOutsideFolders));
  });
}

TEST_F(ConfinedProcess, RunsAFeedOnlyWithinItsFolders) {
  Within({}, [] {
    const auto run = [](const std::string& name, const std::string& keys) {
      fs::create_directories("ok/" + name);
      fs::copy_file("ok/a.csv", "ok/" + name + "/a.csv");
      const auto feed = FeedOf(**ParseYaml("{source: {location: ./" + name +
                                               "/, on_error: reject_rows}, settle: 0s, " + keys + "}",
                                           name, false),
                               fs::absolute("ok/" + name + ".yaml"));
      if (!feed.ok()) return feed.status().message();
      const RunReport report = RunFeed(*feed, {.state = fs::absolute("ok/state")});
      return report.verdict() == Verdict::kOk ? "" : report.inputs.back().reason;
    };
    EXPECT_EQ(run("table", "target: {location: t.db, table: t}, archive: done"), "");
    EXPECT_TRUE(fs::exists("ok/done/a.csv"));
    EXPECT_EQ(run("delta", "target: {location: lake/, format: delta}"), "");
    EXPECT_EQ(run("files", "target: {location: parts/, format: parquet}"), "");
    for (const std::string key : {"archive", "quarantine", "rejects"}) {
      const std::string reason =
          run(key, Formatted("target: {{location: {0}.db, table: t}}, {0}: ../okay", key));
      EXPECT_TRUE(reason.contains(kOutsideFolders)) << key << ": " << reason;
    }
    EXPECT_EQ(std::distance(fs::directory_iterator("okay"), {}), 1);
  });
}

TEST_F(ConfinedProcess, ReadsNoOtherFileForAConnection) {
  Within({.hosts = {"localhost:1"}}, [] {
    for (const std::string start : {
             "{type: sqlite, path: ",
             "{type: local, path: ",
             "{type: git, url: ",
             "{type: sftp, host: localhost, port: 1, private_key: ",
             "{type: sftp, host: localhost, port: 1, known_hosts: ",
             "{type: s3, bucket: b, endpoint: 'https://localhost:1', ca_file: ",
             "{type: smtp, url: 'smtp://localhost:1', ca_file: ",
             "{type: postgresql, url: 'postgresql://localhost:1', ca_file: ",
         }) {
      EXPECT_TRUE(IsRefused(Reach(*ConnectionFromText(start + fs::absolute("okay/a.csv").string() + "}")),
                            kOutsideFolders))
          << start;
      EXPECT_TRUE(IsRefused(ConnectionFromText(start + "~/a}"), "must be a full path")) << start;
    }
  });
}

TEST_F(ConfinedProcess, RunsOnlyItsCommands) {
  Within({.commands = {FindProgram("true", "")}}, [] {
    fs::create_symlink(FindProgram("true", ""), "ok/true");
    EXPECT_TRUE((CheckMayRun("true") & CheckMayRun(FindProgram("true", ""))).ok());
    for (const char* program : {"false", "ok/true", "missing"})
      EXPECT_TRUE(IsRefused(CheckMayRun(program), kOutsideCommands)) << program;
    replication::Task task;
    task.settings.post_command = {"false"};
    EXPECT_TRUE(IsRefused(replication::folder::PostCommand(task).Run({}, "ok/a.csv"), kOutsideCommands));
    task.settings.post_command = {"true"};
    EXPECT_TRUE(replication::folder::PostCommand(task).Run({}, "ok/a.csv").ok());
  });
}

TEST_F(ConfinedProcess, KnowsOnlyItsConnectionsAndNoVariables) {
  Within({.connections = {{.name = "hr", .type = "sqlite"}}}, [] {
    std::ofstream("ok/connections.yaml") << "other: {type: sqlite, path: a.db}";
    EXPECT_EQ(*NamesOfConnections("ok"), std::vector<std::string>{"hr"});
    EXPECT_EQ(FindConnection("hr", "ok")->type, "sqlite");
    EXPECT_TRUE(
        IsRefused(FindConnection("other", "ok"), R"(no connection is named "other"; did you mean "hr"?)"));
    setenv("AWS_SECRET_ACCESS_KEY", "secret", 1);
    EXPECT_EQ(*ExpandVariables("${AWS_SECRET_ACCESS_KEY}"), "${AWS_SECRET_ACCESS_KEY}");
    EXPECT_EQ(ParseStoreUri("s3://bucket/key")->connection.secret_key, "");
  });
}

TEST(FromText, VariablesArePlainText) {
  const auto feed = FeedOf(**ParseYaml("{source: '${HOME}', target: b.csv}", "f", false), "/feeds/pay.yaml");
  ASSERT_TRUE(feed.ok());
  EXPECT_EQ(feed->source.location, "${HOME}");
  EXPECT_EQ(feed->name, "pay");
  EXPECT_EQ(ConnectionFromText("{type: sftp, host: h, password: '${HOME}'}")->password, "${HOME}");
}

}  // namespace
}  // namespace flatbed::test
