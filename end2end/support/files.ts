import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";

const GENERATOR = resolve(process.env.TALLYARD_GENERATOR ?? "../target/debug/examples/library");

/** As Playwright's `setInputFiles` takes it. */
export type File = { name: string; mimeType: string; buffer: Buffer };

export type Parameter = { name: string; kind: string; value: string | number; unit?: string };

export type Family = {
  name: string;
  collection?: string;
  category?: string;
  revit_version?: number;
  types: { name: string; parameters: Parameter[] }[];
};

export function file(name: string, content: Uint8Array | string): File {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
}

/** Writes `count` Revit families, some with type catalogs, and gives them with their paths. */
export function generate(folder: string, count: number): File[] {
  execFileSync(GENERATOR, [folder, String(count)]);
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(join(folder, path)).isFile())
    .sort()
    .map((path) => file(path, readFileSync(join(folder, path))));
}

/** A family of one material, with a type for each width in millimetres. */
export function family(name: string, category: string, material: string, widths: number[]): Family {
  const types = widths.map((width) => ({
    name: `W${width}`,
    parameters: [
      { name: "Width", kind: "length", value: width, unit: "mm" },
      { name: "Finish", kind: "material", value: material },
    ],
  }));
  return { name, category, revit_version: 2024, types };
}

/** A library small enough to know by heart. */
export const JOINERY = [
  family("Barn Door", "Doors", "Knotty Pine", [1200]),
  family("Flush Door", "Doors", "Oak", [700, 800, 914.4]),
  family("Sash Window", "Windows", "Pine, painted", [600]),
  family("单扇防火门", "Doors", "钢", [1000]),
];
