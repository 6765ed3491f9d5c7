from edge.menu.model.rules import passed_on as passed_on
