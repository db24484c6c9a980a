/* All that a test against a cluster needs. docs/testing.md is the guide.
 *
 *   CLUSTER_SUITE(pull_secrets);
 *
 *   Test(pull_secrets, a_deleted_secret_returns) {
 *       daemon_start("registryd");
 *       ...
 *       api_delete("Secret", "team-a/pull");
 *       EVENTUALLY(api_get("Secret", "team-a/pull"), "the Secret did not return");
 *   }
 */
#pragma once

#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "support/certificate.h"
#include "support/cluster.h"
#include "support/daemons.h"
#include "support/mock.h"
#include "support/objects.h"
#include "support/paths.h"
#include "support/proxy.h"
#include "support/relay.h"
#include "support/texts.h"
