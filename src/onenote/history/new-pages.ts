import { Failure } from '../../core/failure.ts';

/** For a 404 about a page that this server has just created. */
export const notServedYet = (preface = ''): Failure =>
  new Failure(
    'unavailable',
    `${preface}OneNote created this page a short while ago and does not serve it yet, which can take minutes.`,
    'Do not create it again. Repeat this call in a few minutes.',
  );
