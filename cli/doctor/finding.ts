export interface Finding {
	/** Only a problem fails the run. A warning may be fine, and doctor cannot tell from here. */
	level: 'ok' | 'skipped' | 'warning' | 'problem';
	text: string;
	fix?: string;
}

export const ok = (text: string): Finding => ({ level: 'ok', text });
export const skipped = (text: string, fix?: string): Finding => ({ level: 'skipped', text, fix });
export const warning = (text: string, fix: string): Finding => ({ level: 'warning', text, fix });
export const problem = (text: string, fix?: string): Finding => ({ level: 'problem', text, fix });
