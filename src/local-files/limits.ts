import { limits, MB, tooLarge } from '../core/limits.ts';

export const fileLimits = {
  sectionBytes: 1024 * MB,
  /** Packed or unpacked. A cabinet can only be unpacked whole, and is then held in memory. */
  cabinetBytes: 1024 * MB,
  /** How many times its own size an archive may unpack to, beyond `limits.unpackedBytes`. */
  archiveRatio: 50,
  archiveEntries: 100_000,
  folders: 20_000,
  folderDepth: 32,
} as const;

export const USE_FOLDER = "Unpack it, and give the notebook's folder instead.";

export function refuseBeyond(limitBytes: number, unpackedBytes: number): void {
  if (unpackedBytes > limitBytes) throw tooLarge('The archive, once unpacked,', limitBytes, USE_FOLDER);
}

export const mostUnpacked = (archiveBytes: number): number =>
  Math.max(limits.unpackedBytes, Math.ceil(archiveBytes / MB) * MB * fileLimits.archiveRatio);
