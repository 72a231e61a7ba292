from django.db import connection


def tables_with(word):
    found = []
    # The index of the catalogue's words cannot be read row by row.
    for table in set(connection.introspection.table_names()) - {"papers_words"}:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            if word in repr(cursor.fetchall()).lower():
                found.append(table)
    return found
