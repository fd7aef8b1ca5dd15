import { Page, renderPage } from './components/Page';
import { Card } from './components/parts';
import { Text } from './components/Text';

export function messagePage(title: string, text: string): string {
	return renderPage(
		<Page title={title}>
			<Card>
				<p>
					<Text value={text} />
				</p>
			</Card>
		</Page>,
	);
}
