import { defineConfig } from "@playwright/test";
import base from "./playwright.config.ts";

/** For deploy/drill, which makes the network that these checks need. */
export default defineConfig(base, {
  testDir: "../deploy/checks",
  outputDir: "test-results",
  timeout: 300_000,
  use: { ignoreHTTPSErrors: true },
});
