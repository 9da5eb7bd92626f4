import { DAY, MINUTE, SECOND } from '../../core/clock.ts';
import { stampOf } from '../../model/model.ts';
import type { Manifest } from '../storage/records.ts';
import { LISTING_LAG, SAME_STAMP } from './timing.ts';

/*
 * A section's file may trail OneNote's API, even while the drive's metadata for it is current. These rules say how far
 * a downloaded file is believed.
 */

/** The longest that a file is expected to trail. */
const FILE_LAG = DAY;
/** How far the clocks of the drive, of OneNote and of the author's device may differ. */
const CLOCK_SLACK = MINUTE;

/** Times on Graph's clock, when a download began. */
export interface Download {
  now: number;
  sectionStamp: number;
  /** From the drive's metadata; 0 if it gave none. */
  fileModifiedAt: number;
}

/** A page's time comes from its author's device. If that clock was ahead, the time says nothing, and this is 0. */
export function plausibleEditTime(time: number, { sectionStamp, fileModifiedAt }: Download): number {
  const latest = Math.max(sectionStamp, fileModifiedAt) || Infinity;
  return time > latest + CLOCK_SLACK ? 0 : Math.floor(Math.min(time, latest) / SECOND) * SECOND;
}

/** The section's stamp up to which the file holds every change. `newestEdit` is the latest of its pages' times. */
export function holdsUntil({ now, sectionStamp, fileModifiedAt }: Download, newestEdit: number): number {
  const age = now - sectionStamp;
  if (age > FILE_LAG && fileModifiedAt > sectionStamp - CLOCK_SLACK) return sectionStamp;
  // Stamps are whole seconds, so a file can show one change of a second and lack the next.
  if (newestEdit < sectionStamp) return Math.max(0, newestEdit - 1);
  return age < LISTING_LAG ? sectionStamp - 1 : sectionStamp;
}

/** The file was read so soon after a change that it may have trailed, so one more download is wanted. */
export const wasReadEarly = ({ file }: Manifest, stamp: number): boolean =>
  file !== undefined && file.at - stamp < FILE_LAG;

/**
 * A page that OneNote lists with a stamp past this time has an edit that the file lacked, whatever was believed of it.
 * If all pages have such stamps, those tell when the section was copied or uploaded.
 */
export function lastStampInFile({ file, pages }: Manifest): number {
  const last = (file?.newestEdit || Infinity) + SAME_STAMP;
  return pages.length > 1 && pages.every((entry) => stampOf(entry) > last) ? Infinity : last;
}
