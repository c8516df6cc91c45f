import { join } from "node:path";
import { Postgres } from "../support/postgres.ts";
import { checkPresentation } from "../support/presentation.ts";
import { Server } from "../support/server.ts";
import { test as alone, button, expect, open, rows } from "../support/test.ts";
import { epcs, hear, NORTH, put } from "../support/warehouse.ts";

/** `first` runs the duties, and the browser talks to `server`. */
const test = alone.extend<{ flags: string[]; first: Server }>({
  flags: async ({ folder }, use) => {
    const postgres = new Postgres();
    await use(["--database", postgres.url, "--member", join(folder, "a"), "--spread-rows", "1"]);
    postgres.stop();
  },
  first: async ({ folder, flags }, use) => {
    const first = await Server.start(join(folder, "first"), ...flags);
    await use(first);
    await first.stop();
  },
  server: async ({ folder, flags, first: _ }, use) => {
    const second = await Server.start(join(folder, "second"), ...flags);
    await use(second);
    await second.stop();
  },
});

test("an admin sees a query's stages by node, and drains a node", async ({
  page,
  server,
  first,
  signInAs,
}) => {
  const types = [{ name: "Only", parameters: [] }];
  await server.addFamilies(...["Door", "Gate", "Hatch", "Lid"].map((name) => ({ name, types })));
  await signInAs("admin");
  await open(page, "/admin/cluster");
  const address = new URL(first.url).host;
  const node = rows(page, "Nodes").filter({ hasText: address });
  await expect(rows(page, "Nodes")).toHaveText([/Active/, /Active/]);
  await expect(node).toContainText("warehouses");

  const sql = "SELECT DISTINCT family, '<b>' FROM types ORDER BY 1";
  await expect(async () => {
    await server.sql(sql);
    await expect(rows(page, "Stages").getByText(address).first()).toBeVisible({ timeout: 3000 });
  }).toPass();
  await expect(page.getByText(sql).first()).toBeVisible();
  await checkPresentation(page);

  await button(page, `Drain ${address}`).click();
  await expect(node).toContainText("It can be stopped.");
  await expect(rows(page, "Nodes").filter({ hasText: "Active" })).toContainText("warehouses");
  first.signal("SIGTERM");
  await button(page, `Remove ${address}`).click();
  await expect(page.getByText("Everything depends on this one node.")).toBeVisible();
});

test("a dashboard goes on when the node that runs its site dies", async ({
  page,
  server,
  first,
  signInAs,
}) => {
  await put(server, "/sites/north", NORTH);
  await signInAs("supervisor");
  await open(page, "/warehouses/north");
  const [before, after] = epcs(1, 2);
  const move = (epc?: string) => page.locator(`a[href="/items/${epc}"]`).first();
  await hear(server, { reader: "dock", tags: epcs(1), from: 20 });
  await expect(move(before)).toBeVisible();

  await first.stop();
  await hear(server, { reader: "dock", tags: epcs(2), from: 10 });
  await expect(move(after)).toBeVisible({ timeout: 30_000 });
});
