import { sha256 } from '../core/signing.ts';
import { GUID, type PageContent } from './model.ts';

/** A page is unchanged if this is. It leaves out the ids that Graph generates, which can differ between two reads. */
export const fingerprintOf = ({ html, inkml }: PageContent): string =>
  sha256(
    sha256(html.replace(/ id="\w+:\{[^"]*"/g, '')) + sha256(inkml?.replace(new RegExp(GUID, 'gi'), '') ?? ''),
  );
