import { readdirSync } from 'node:fs';
import { TEMPLATE_FOLDER } from '../../harness/stage';

export const TEMPLATE_FILES = readdirSync(TEMPLATE_FOLDER).filter((file) => file.endsWith('.json'));
