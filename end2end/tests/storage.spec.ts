import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Locator, Page } from "@playwright/test";
import { Bucket, KEY_ID } from "../support/bucket.ts";
import { family, generate, JOINERY } from "../support/files.ts";
import { checkPresentation } from "../support/presentation.ts";
import type { Server } from "../support/server.ts";
import { button, expect, link, open, region, rows, section, test } from "../support/test.ts";

const SAFE = "Everything is safe";

function members(page: Page, group = "main"): Locator {
  return region(page, `Group ${group}`).locator("tbody tr:has(th)");
}

async function confirm(page: Page, verb: string) {
  await button(page.getByRole("dialog"), verb).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}

async function folders(server: Server): Promise<string[]> {
  const { groups } = await server.api("GET", "/storage");
  return groups[0].members.map(({ url }: { url: string }) => fileURLToPath(url));
}

async function enterBucket(page: Page, bucket: Bucket, keyId: string) {
  await button(page, "Add member").click();
  await page.getByLabel("Kind").selectOption("s3");
  await page.getByLabel("Bucket").fill("mirror");
  await page.getByLabel("Folder in it").fill("/library/");
  await page.getByLabel("Endpoint").fill(bucket.endpoint);
  await page.getByLabel("Access key ID").fill(keyId);
  await page.getByLabel("Secret access key").fill("a+secret/key&more");
}

/** Uploads one family after another. The function that it gives stops that, and counts them. */
function keepUploading(server: Server): () => Promise<number> {
  let [count, goesOn] = [0, true];
  const uploading = (async () => {
    while (goesOn) await server.addFamilies(family(`Steady ${count++}`, "Doors", "Oak", [900]));
  })();
  return async () => {
    goesOn = false;
    await uploading;
    return count;
  };
}

test("a member and a group are added while uploads run, and the member fills", async ({
  page,
  server,
  signInAs,
  folder,
}) => {
  const bucket = await Bucket.start();
  bucket.fileDelayMs = 5000;
  const files = generate(join(folder, "files"), 40);
  const before = await server.addFiles(files);
  await signInAs("admin");
  await open(page, "/admin/storage");
  await expect(page.getByText(SAFE)).toBeVisible();
  const stop = keepUploading(server);

  await enterBucket(page, bucket, KEY_ID);
  await confirm(page, "Test and add");
  const added = members(page).nth(2);
  const missing = added.getByRole("cell").nth(3);
  await expect(added).toContainText(/s3:\/\/mirror\/library.*Syncing.*B of \d/);
  await expect(missing).not.toHaveText("0");
  bucket.fileDelayMs = 0;

  await button(page, "Add group").click();
  await page.getByLabel("Name").fill("second");
  await page.getByLabel("Folder on the server").first().fill(join(folder, "third disk"));
  await page.getByLabel("Folder on the server").last().fill(join(folder, "fourth disk"));
  await confirm(page, "Test and add");
  await expect(members(page, "second").first()).toContainText(/Active\s*All \d/);

  await expect(added).toContainText(/Active\s*All \d/);
  await expect(missing).toHaveText("0");

  const uploaded = await stop();
  const copied = [...bucket.objects.keys()].filter((path) => path.includes("/v1/files/"));
  expect(copied).toHaveLength(files.length);
  expect(await server.sql("SELECT count(*) FROM families")).toEqual([[before.length + uploaded]]);
});

test("a dead disk is noticed from any page, and replaced", async ({
  page,
  server,
  signInAs,
  folder,
}) => {
  await server.addFamilies(...JOINERY);
  await signInAs("admin");
  await open(page, "/");
  server.expectedErrors = /a storage member is down/;
  renameSync((await folders(server))[1], join(folder, "dead"));
  await expect(page.getByRole("alert")).toContainText("Group main is degraded");
  await checkPresentation(page);

  await link(page, "See what to do").click();
  await expect(members(page).nth(1)).toContainText("Down");
  await expect(page.getByText("its disk may not be mounted")).toBeVisible();
  await checkPresentation(page);
  await button(page, "Replace").click();
  await confirm(page, "Test and replace");
  await expect(page.getByText(SAFE)).toBeVisible();
  await section(page, "Library");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("members and groups are drained and removed, and the audit log says by whom", async ({
  page,
  server,
  signInAs,
  folder,
}) => {
  await server.addFamilies(...JOINERY);
  const second = { name: "second", members: [join(folder, "a"), join(folder, "b")] };
  await server.api("POST", "/storage/groups", JSON.stringify(second));
  await signInAs("admin");
  await open(page, "/admin/storage");

  await button(members(page).first(), "Drain").click();
  await button(page, "Cancel").click();
  await expect(members(page).first()).toContainText("Active");
  await button(members(page).first(), "Drain").click();
  await confirm(page, "Drain");
  await button(members(page).first(), "Remove").click();
  await checkPresentation(page);
  await confirm(page, "Remove");
  await expect(page.getByText("Group main keeps only one copy")).toBeVisible();

  await button(region(page, "Group main"), "Drain group").click();
  await confirm(page, "Drain");
  await button(page, "Remove group").click();
  await confirm(page, "Remove");
  await expect(region(page, "Group main")).toBeHidden();

  await button(page, "Settings").click();
  await page.getByLabel("Write quorum").selectOption("2 of 2");
  await page.getByLabel("Capacity").fill("1.5");
  await confirm(page, "Save");
  await expect(region(page, "Group second")).toContainText(/2 of 2 members.*1\.5 GB/);

  await section(page, "Audit log");
  await expect(rows(page, "Audit log")).toHaveCount(8);
  await page.getByLabel("Person").selectOption("admin");
  await expect(rows(page, "Audit log")).toHaveCount(5);
  await page.getByLabel("Search the log").fill("REMOVED");
  const removals = [/Removed the group main/, /Removed file:.* of the group main/];
  await expect(rows(page, "Audit log")).toHaveText(removals);
  await page.reload();
  await expect(rows(page, "Audit log")).toHaveText(removals);
});

test("a scrub names the families of an object with no good copy", async ({
  page,
  server,
  signInAs,
}) => {
  await server.addFamilies(...JOINERY);
  server.expectedErrors = /No member has a good copy/;
  for (const member of await folders(server)) {
    const files = readdirSync(join(member, "v1"), { recursive: true, withFileTypes: true });
    for (const file of files.filter((entry) => entry.isFile()))
      writeFileSync(join(file.parentPath, file.name), "rot");
  }
  await signInAs("admin");
  await open(page, "/admin/storage");
  await button(page, "Scrub now").click();
  await expect(page.getByRole("alert")).toContainText("1 object has no good copy");
  await expect(region(page, "Scrub")).toContainText(/Last scrub.*No good copy\s*1/);
  await expect(rows(page, "Objects with no good copy").getByRole("link")).toHaveCount(4);
  await checkPresentation(page);

  await button(page, "Schedule").click();
  await page.getByLabel("Days between scrubs").fill("7");
  await confirm(page, "Save");
  await expect(region(page, "Scrub")).toContainText("every 7 days");
});

test("a bucket's key is typed unseen, and a wrong one is refused", async ({
  page,
  signInAs,
  expectFailedRequest,
}) => {
  expectFailedRequest(400);
  await signInAs("admin");
  await open(page, "/admin/storage");
  await enterBucket(page, await Bucket.start(), "another-id");
  await expect(page.getByLabel("Secret access key")).toHaveAttribute("type", "password");
  await button(page, "Test and add").click();

  await expect(page.getByRole("alert")).toContainText("its key is wrong");
  expect(await page.content()).not.toContain("a+secret");
  await checkPresentation(page);
  await page.getByLabel("Kind").selectOption("az");
  await expect(page.getByLabel("Or a SAS token")).toHaveValue("");
});
