import { render } from "preact";
import "./styles/index.css";

render(<h1>Tidemark</h1>, document.body);
