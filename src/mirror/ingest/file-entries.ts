import { isoSeconds } from '../../core/clock.ts';
import { filePageKey } from '../../model/file-reading.ts';
import { stampOf, type Section } from '../../model/model.ts';
import type { Entry } from '../storage/records.ts';
import type { PageInFile } from './observation.ts';

/** The row that OneNote's listing would have for a page of a file. */
export function entryFromFile(page: PageInFile, section: Section, isOnDisk: boolean): Entry {
  const { title, level, order, linkGuid, createdDateTime, derivedId, modifiedAt } = page;
  const inSeconds = (time: number): string | null => (time ? isoSeconds(time) : null);
  return {
    id: filePageKey(linkGuid, section.id),
    title,
    level,
    order,
    webUrl: webUrlOf(page, section),
    linkGuid,
    createdDateTime: inSeconds(Date.parse(createdDateTime ?? '')),
    lastModifiedDateTime: inSeconds(modifiedAt || stampOf(section)),
    ...(!isOnDisk && { graphId: null, derivedId }),
  };
}

/** A section's link ends in `target(Name.one|GUID/)`, and a page's has `Title|GUID/` before that bracket. */
function webUrlOf({ title, linkGuid }: PageInFile, { webUrl }: Section): string | null {
  const target = encodeURIComponent(`${title.toWellFormed().replace(/[()/\\|]/g, '\\$&')}|${linkGuid}/`);
  const url = webUrl?.replace(
    /(wd=target(?:\(|%28).*(?:\/|%2F))(\)|%29)$/i,
    (_, start: string, end: string) => start + target + end,
  );
  return url && url !== webUrl ? url : null;
}
