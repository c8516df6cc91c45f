import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { PASSWORD, type Role, Server } from "./server.ts";

export { expect };

type Fixtures = {
  /** An empty folder that is deleted afterwards. */
  folder: string;
  server: Server;
  /** Makes an account with that role, and signs the browser in to it. */
  signInAs: (role: Role) => Promise<void>;
  /** Excuses the console line that Chromium writes for a request which the test makes fail. */
  expectFailedRequest: (cause: number | string) => void;
};

/** Each test has a server of its own, and fails if the browser or the server complains. */
export const test = base.extend<Fixtures>({
  folder: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), "tallyard-"));
    await use(folder);
    rmSync(folder, { recursive: true });
  },

  server: async ({ folder }, use) => {
    const server = await Server.start(join(folder, "data"));
    await use(server);
    await server.stop();
    const faults = server.log.split("\n").filter((line) => /panicked|ERROR/.test(line));
    expect(faults.filter((line) => !server.expectedErrors?.test(line))).toEqual([]);
  },

  baseURL: ({ server }, use) => use(server.url),

  signInAs: ({ server, context }, use) =>
    use(async (role) => {
      await server.addUser(role);
      const form = { name: role, password: PASSWORD };
      const answer = await context.request.post("/api/v1/session", { form, maxRedirects: 0 });
      expect(answer.headers().location).toBe("/");
    }),

  expectFailedRequest: [
    async ({ context }, use) => {
      const complaints: string[] = [];
      const causes: string[] = [];
      context.on("weberror", (error) => complaints.push(String(error.error())));
      // Leptos reports some hydration faults as warnings.
      context.on("console", (message) => {
        if (["error", "warning"].includes(message.type())) complaints.push(message.text());
      });
      await use((cause) => causes.push(String(cause)));
      const excused = (text: string) =>
        text.startsWith("Failed to load resource") && causes.some((cause) => text.includes(cause));
      expect(complaints.filter((text) => !excused(text))).toEqual([]);
    },
    { auto: true },
  ],
});

/** Loads a page from the server, and waits until it is interactive. */
export async function open(page: Page, address: string) {
  await page.goto(address);
  await hydrated(page);
}

export async function hydrated(page: Page) {
  await expect(page.locator("body[data-hydrated]")).toBeAttached();
}

/** Goes to a section without loading a new document. */
export async function section(page: Page, name: string) {
  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }).click();
  await expect(heading(page)).toHaveText(name);
}

export function heading(page: Page): Locator {
  return page.getByRole("heading", { level: 1 });
}

export function link(scope: Page | Locator, name: string | RegExp): Locator {
  return scope.getByRole("link", { name });
}

export function button(scope: Page | Locator, name: string): Locator {
  return scope.getByRole("button", { name, exact: true });
}

export function region(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

/** The rows of a table's body. */
export function rows(page: Page, table: string): Locator {
  return page.getByRole("table", { name: table }).locator("tbody tr");
}

/** The names on the library's cards. */
export function cards(page: Page): Locator {
  return page.locator(".card strong");
}

export async function signInByForm(page: Page, name: string, password = PASSWORD) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

/** Waits for a file field to be ready, which `setInputFiles` does not. */
export async function picker(page: Page, label: "Choose files" | "Choose a folder") {
  await expect(page.getByLabel(label)).toBeEnabled();
  return page.getByLabel(label);
}

export async function download(page: Page, label: string): Promise<{ name: string; path: string }> {
  const started = page.waitForEvent("download");
  await link(page, `Download ${label}`).click();
  const file = await started;
  return { name: file.suggestedFilename(), path: await file.path() };
}
