import { Refusal } from '../../exchange.ts';

const CHECK_BOXES = `to-do to-do-priority-1 to-do-priority-2 discuss-with-person-a discuss-with-person-b
  discuss-with-manager schedule-meeting call-back client-request`.split(/\s+/);

const SYMBOLS = `important question definition highlight contact address phone-number web-site-to-visit idea
  password critical project-a project-b remember-for-later movie-to-see book-to-read music-to-listen-to
  source-for-article remember-for-blog send-in-email`.split(/\s+/);

/** A `data-tag` value as it reads back. Custom tags are refused. */
export function noteTags(attribute: string | undefined): string | undefined {
  if (!attribute) return undefined;
  const tags = attribute.split(',').map((tag) => tag.trim());
  for (const tag of tags) {
    const [shape = '', status] = tag.split(':');
    const checkBox = CHECK_BOXES.includes(shape);
    if (!checkBox && !SYMBOLS.includes(shape)) throw new Refusal(400, '20139', 'Unknown note tag.');
    if (status !== undefined && !(checkBox && status === 'completed')) {
      throw new Refusal(400, '20140', 'Only a check box has a status, and that is "completed".');
    }
  }
  return tags.map((tag) => (tag === 'definition' ? 'remember-for-later' : tag)).join(', ');
}
