import { MultiBar } from 'cli-progress';
import { HOUR, MINUTE, SECOND, type Clock } from '../../core/clock.ts';
import { counted } from '../../core/notes.ts';

/** Progress is printed seldom, so that the log of an all-night fill stays readable. */
const BETWEEN_LINES = 5 * SECOND;

export interface Progress {
  /** From 0 to 1. */
  share: number;
  sectionsPending?: number;
  pagesPending: number;
  timeLeft: number;
}

export interface Display {
  progress(progress: Progress): void;
  /** Work whose length is not known. */
  step(words: string): void;
  say(line: string): void;
  close(): void;
}

export function duration(ms: number): string {
  if (ms < MINUTE) return `${Math.ceil(ms / SECOND)} s`;
  const minutes = Math.round(ms / MINUTE);
  return minutes * MINUTE < HOUR ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const pending = ({ sectionsPending, pagesPending }: Omit<Progress, 'share' | 'timeLeft'>): string =>
  `${sectionsPending === undefined ? '' : `${counted(sectionsPending, 'section')} and `}${counted(pagesPending, 'page')}`;

const inWords = (progress: Progress): string =>
  `${String(Math.floor(progress.share * 100)).padStart(3)}%  about ${duration(progress.timeLeft)} left, for ${pending(progress)}`;

export function displayOn(stream: NodeJS.WritableStream & { isTTY?: boolean }, clock: Clock): Display {
  return stream.isTTY ? bar(stream) : lines(stream, clock);
}

function bar(stream: NodeJS.WritableStream): Display {
  // With `linewrap` the line is cut to fit, and the terminal's own wrapping is left alone.
  const bars = new MultiBar({
    stream,
    format: '{bar} {words}',
    barsize: 20,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    linewrap: true,
    clearOnComplete: true,
    forceRedraw: true,
    fps: 2,
  });
  const only = bars.create(1, 0, { words: 'Reading the list of sections' });
  return {
    progress: (progress) => only.update(progress.share, { words: inWords(progress) }),
    step: (words) => only.update(0, { words }),
    say(line) {
      bars.log(`${line}\n`);
      bars.update();
    },
    close: () => bars.stop(),
  };
}

function lines(stream: NodeJS.WritableStream, clock: Clock): Display {
  const say = (line: string) => void stream.write(`${line}\n`);
  let last = { at: -Infinity, work: '' };
  function sayIfNew(work: string, line: string): void {
    if (work === last.work || clock.now() - last.at < BETWEEN_LINES) return;
    last = { at: clock.now(), work };
    say(line);
  }
  return {
    progress: (progress) => sayIfNew(pending(progress), inWords(progress)),
    step: (words) => sayIfNew(words, words),
    say,
    close() {},
  };
}
