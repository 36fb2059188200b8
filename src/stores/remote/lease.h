// A lock on a remote folder, which needs no more of the store than that it lists what was written. A process
// writes a file of its own there, and holds the lock if it then sees no other that is alive. It rewrites the
// file every ten seconds. One that is a minute older than a new one, by the server's clock, is dead; so is
// one whose process is known to have ended.
#pragma once

#include <atomic>
#include <memory>
#include <thread>

#include "stores/remote/driver.h"

namespace flatbed::remote {

class Lease final : public Lock {
 public:
  // Null while another holds it.
  static Result<std::unique_ptr<Lease>> Try(const std::shared_ptr<Driver>& driver, const std::string& folder);
  ~Lease() override;

  // Tells, even after the lease is gone, whether it was not renewed in time, so that another may hold it.
  class Term {
   public:
    bool HasLapsed() const;

   private:
    friend Lease;
    std::atomic<int64_t> renewed_at_;
  };
  std::weak_ptr<const Term> term() const { return term_; }

 private:
  Lease(std::shared_ptr<Driver> driver, const std::string& folder);
  Status Write();
  Result<bool> IsAlone();
  void KeepAlive(const std::stop_token& stop);

  std::shared_ptr<Driver> driver_;
  std::string key_;
  std::shared_ptr<Term> term_ = std::make_shared<Term>();
  std::jthread renewer_;
};

}  // namespace flatbed::remote
