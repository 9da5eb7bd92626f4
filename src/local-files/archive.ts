import { basename } from 'node:path';
import { listCabinet } from './cabinet.ts';
import { throwArchiveFailure } from './failures.ts';
import { isCabinet, isLeftOut, isSection, isTableOfContents, withoutExtension } from './file-names.ts';
import { fileLimits, mostUnpacked, refuseBeyond } from './limits.ts';
import type { Folder, Member } from './model.ts';
import { listZip } from './zip.ts';

export const emptyFolder = (name: string): Folder => ({ name, files: [], folders: [], archives: [] });

/** The sections and tables of contents in a `.zip` or `.onepkg`. Nothing is unpacked. */
export async function listArchive(path: string, size: number): Promise<Member[]> {
  const files = await (isCabinet(path) ? listCabinet(path) : listZip(path)).catch(throwArchiveFailure);
  const members = files.flatMap((file) => {
    const names = file.name.split(/[\\/]/).filter((name) => !/^\.{0,2}$/.test(name));
    const name = names.at(-1) ?? '';
    const isWanted = (isSection(name) || isTableOfContents(name)) && !/[\\/]$/.test(file.name);
    const folders = names.slice(0, -1).slice(0, fileLimits.folderDepth);
    return isWanted && !names.some(isLeftOut) ? { ...file, name, folders } : [];
  });
  refuseBeyond(
    mostUnpacked(size),
    members.reduce((sum, member) => sum + member.size, 0),
  );
  return members;
}

export function archiveFolder(path: string, members: Member[]): Folder {
  const root = emptyFolder(withoutExtension(basename(path)));
  const byPath = new Map<string, Folder>();
  for (const { folders, ...file } of members) {
    let parent = root;
    for (const [depth, name] of folders.entries()) {
      const key = folders.slice(0, depth + 1).join('/');
      if (!byPath.has(key)) {
        byPath.set(key, emptyFolder(name));
        parent.folders.push(byPath.get(key)!);
      }
      parent = byPath.get(key)!;
    }
    parent.files.push(file);
  }
  return root;
}
